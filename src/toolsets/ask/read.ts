import { connectHermes, hermesAddress } from '../../core/agents/hermes/connect.js';
import { refreshRun } from '../../core/agents/hermes/runs.js';
import { failureOf } from '../../core/base/attempt.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { BridgeError } from '../../core/base/errors.js';
import { findJob } from '../../core/jobs/queries.js';
import { lookAfter } from '../../core/jobs/supervisors.js';
import { findUsableProgram } from '../../core/os/find.js';
import { RateLimit } from '../../core/os/http/rate-limit.js';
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

/** Calls a route that needs the API key, since Hermes's health route answers even when the key is wrong. */
export async function isBackendReachable(bridge: Bridge): Promise<boolean> {
  const [program] = bridge.config.ask.cli_argv ?? [];
  if (program !== undefined) return findUsableProgram(bridge.home, program) !== undefined;
  const failure = await failureOf(async () => (await connectHermes(hermesAddress(bridge))).get('/v1/models'));
  return !failure;
}
