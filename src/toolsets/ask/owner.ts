import { owner as hermes } from '../../core/agents/hermes/owner.js';
import { refreshRun, releaseSession } from '../../core/agents/hermes/runs.js';
import type { OwnerSide } from '../../core/agents/owner-side.js';
import { type AskJob, isCommandAsk } from './job.js';

export const owner: OwnerSide<AskJob> = {
  describe: (job) => (isCommandAsk(job) ? { command: job.spec.argv[0] } : hermes.describe(job)),
  refresh: async (bridge, job) => (isCommandAsk(job) ? job : refreshRun(bridge, job)),
  release: async (job) => (isCommandAsk(job) ? undefined : releaseSession(job)),
  transcribe: hermes.transcribe,
};
