import type { OwnerSide } from '../owner-side.js';
import type { CodexJob } from './job.js';
import { codexWarnings } from './result.js';
import { approveCodex } from './submit.js';
import { transcribeCodex } from './transcript.js';

export const owner: OwnerSide<CodexJob> = {
  describe: ({ spec }) => ({
    mode: spec.mode,
    model: spec.model,
    reasoning_effort: spec.effort,
    resumes: spec.resumesJob,
    network: spec.grants?.network ? "on: its commands can reach the internet, and this machine's own services" : null,
    variables: Object.keys(spec.grants?.variables ?? {}).join(', ') || null,
  }),
  warnings: codexWarnings,
  transcribe: transcribeCodex,
  approveStart: approveCodex,
};
