import type { HermesJob } from '../../core/agents/hermes/job.js';
import type { ChildReport, ChildSpec } from '../../core/jobs/child/agent.js';
import type { Job } from '../../core/jobs/job.js';

type Queued = { spec: { concurrency: number } };

/** Answered by a run of Hermes. */
export type ApiAsk = HermesJob & Queued;

/** Answered by the owner's command. `launched` is stored before the command starts. */
export type CommandAsk = Job<ChildSpec & { argv: [string, ...string[]] }, ChildReport & { launched: boolean }> & Queued;

export type AskJob = ApiAsk | CommandAsk;

export function isCommandAsk(job: AskJob): job is CommandAsk {
  return 'argv' in job.spec;
}
