import { connectHermes, hermesAddress } from '../agents/hermes/connect.js';
import { refreshRun } from '../agents/hermes/runs.js';
import type { Bridge } from '../bridge.js';
import { BridgeError } from '../errors.js';
import { RateLimit } from '../http/rate-limit.js';
import { findJob } from '../jobs/records.js';
import { lookAfter } from '../jobs/supervisors.js';
import { findUsableProgram } from '../process/find.js';
import { type AskJob, isCommandAsk } from './job.js';

let polls: RateLimit | undefined;

export async function readAsk(bridge: Bridge, id: string): Promise<AskJob> {
  const job = findJob<AskJob>(bridge, 'ask', 'id', id);
  if (!job) throw new BridgeError('not_found', 'There is no job with that id.', 'Use a job_id from ask_hermes.');
  checkKept(job);
  return isCommandAsk(job) ? lookAfter(bridge, job) : refreshRun(bridge, job);
}

export function checkKept({ state, outcome }: AskJob): void {
  if (!outcome?.pruned) return;
  const message = `That job ended as ${state}, and its reply is no longer kept.`;
  throw new BridgeError('not_found', message, 'Do not ask again just to get the reply: the work would be repeated.');
}

export function countPoll({ client, config }: Bridge): void {
  const limit = config.ask.polls_per_minute;
  if (polls?.limit !== limit) polls = new RateLimit(limit, 60);
  if (polls.take(client ?? '') === 0) return;
  const message = `The limit is ${limit} polls a minute.`;
  throw new BridgeError('rate_limited', message, 'Pass wait_seconds in place of polling.');
}

/** With the key, since Hermes's own health route answers anyone. */
export async function isBackendReachable(bridge: Bridge): Promise<boolean> {
  const [program] = bridge.config.ask.cli_argv ?? [];
  if (program !== undefined) return findUsableProgram(bridge.home, program) !== undefined;
  try {
    await (await connectHermes(hermesAddress(bridge))).get('/v1/models');
    return true;
  } catch (error) {
    if (error instanceof BridgeError) return false;
    throw error;
  }
}
