// Reads the status that Hermes gives for a run, and turns it into the job's report, answer and outcome.

import { dig, digString, type JsonObject } from '../../base/text/json.js';
import type { Ending } from '../../jobs/job.js';
import { type HermesClient, HermesError } from './client.js';
import { HERMES_ID, type HermesJob, MODEL_NAME, warn } from './job.js';

const USAGE_KEYS = ['input_tokens', 'output_tokens', 'total_tokens', 'cache_read_tokens', 'cache_write_tokens'];

/** The status carries the whole answer. */
const MAX_STATUS_BYTES = 32_000_000;

export const FORGOTTEN: Ending = {
  state: 'unknown',
  actor: 'worker',
  reason: 'run_forgotten',
  cause: 'Hermes no longer knows this run, most likely after a restart. Part or all of the work may have been done.',
};

export async function fetchStatus(client: HermesClient, job: Pick<HermesJob, 'nativeId'>): Promise<JsonObject> {
  const path = `/v1/runs/${job.nativeId}`;
  const status = await client.get(path, { maxBytes: MAX_STATUS_BYTES });
  if (status.run_id !== job.nativeId) throw new HermesError('malformed', `GET ${path}`);
  return status;
}

/** From 0.23, a run that was cut off blocks its session in Hermes until it is resolved with this call. */
export async function releaseRun(client: HermesClient, runId: string): Promise<void> {
  const { status, admission_id, execution_generation } = await fetchStatus(client, { nativeId: runId });
  if (status !== 'unknown') return;
  await client.post(`/v1/runs/${runId}/resolve-unknown`, { admission_id, execution_generation });
}

export function noteStatus(job: HermesJob, status: JsonObject): void {
  const { report } = job;
  const valid = (value: string | undefined, pattern: RegExp): string | undefined => value?.match(pattern)?.[0];
  job.sessionId = valid(digString(status, 'session_id'), HERMES_ID) ?? job.sessionId;
  report.status = valid(digString(status, 'status'), /^[a-z_]{1,32}$/);
  report.lastEvent = valid(digString(status, 'last_event'), /^[a-z_.]{1,32}$/);
  const model = digString(status, 'runtime', 'model') ?? report.modelUsedInstead ?? digString(status, 'model');
  report.model = valid(model, MODEL_NAME);
  report.hasError = Boolean(status.error);
  report.unreachable = false;

  const counts = USAGE_KEYS.map((key) => [key, dig(status, 'usage', key)] as const);
  const usage = counts.filter(([, count]) => Number.isSafeInteger(count) && Number(count) >= 0);
  if (usage.length > 0) report.usage = Object.fromEntries(usage) as Record<string, number>;
  if (hitTurnLimit(status)) warn(job, 'turn_limit_reached');
}

/** From 0.23 a failed run may have no `error`, and its error text in `output`. That is no answer. */
export function answerOf(status: JsonObject): string {
  const isErrorText = status.status === 'failed' && !status.error && !hitTurnLimit(status);
  return isErrorText ? '' : (digString(status, 'output') ?? '');
}

/** How the run ended, if it has. Hermes's own error text stays on this machine: it can quote a provider's reply. */
export function endingOf(status: JsonObject): Ending | undefined {
  const word = digString(status, 'status');
  const observed = { actor: 'worker', reason: `run_${word}` };
  switch (word) {
    case 'completed':
      return { state: 'completed', ...observed };
    case 'failed':
      return {
        state: 'failed',
        ...observed,
        cause: 'Hermes reported a failure. The owner can read it with `bridge jobs logs`.',
      };
    case 'cancelled':
      return { state: 'cancelled', ...observed, cause: 'The run was stopped in Hermes.' };
    case 'interrupted':
      return {
        state: 'failed',
        ...observed,
        cause: 'Hermes shut down during the run. Part of the work may have been done.',
      };
    case 'unknown':
      return {
        state: 'unknown',
        ...observed,
        cause: 'Hermes crashed during the run, and does not know its outcome itself.',
      };
    default:
      return undefined;
  }
}

function hitTurnLimit(status: JsonObject): boolean {
  return /max_(iterations|turns)|budget/.test(digString(status, 'turn_exit_reason') ?? '');
}
