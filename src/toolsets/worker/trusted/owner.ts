import { transcribeHermes } from '../../../core/agents/hermes/transcript.js';
import type { OwnerSide } from '../../../core/agents/owner-side.js';
import type { TrustedJob } from '../job.js';
import { approveTrusted } from './submit.js';

export const owner: OwnerSide<TrustedJob> = {
  describe: ({ spec }) => ({
    mode: 'trusted_full: no sandbox. Commands run unasked, with your rights, anywhere on this machine.',
    model: spec.server.model,
    toolsets: spec.toolsets.join(', '),
    network: spec.allowNetwork ? 'allowed' : 'not asked for, but a terminal can still reach it',
  }),
  transcribe: transcribeHermes,
  approveStart: approveTrusted,
};
