import { setTimeout as sleep } from 'node:timers/promises';
import { BridgeError } from '../../base/errors.js';
import { digString } from '../../base/text/json.js';
import { sha256 } from '../../base/text/sha256.js';
import { type Ending, stoppedBy } from '../../jobs/job.js';
import { markRunning } from '../../jobs/lifecycle.js';
import { HermesClient, HermesError } from './client.js';
import type { RunHost } from './host.js';
import { HERMES_ID, type HermesJob, mayReplay, warn } from './job.js';
import { runBody } from './request.js';
import { readSession, spokenTurns } from './session.js';
import { connectionTo } from './settings.js';
import { readTraits, type Traits } from './traits.js';

const REPLAY_ATTEMPTS = 3;
const SEND_TIMEOUT_MS = 60_000;

const ACK_LOST: Ending = {
  state: 'unknown',
  actor: 'worker',
  reason: 'acknowledgement_lost',
  cause: 'The task was sent, but Hermes did not acknowledge it, so it may or may not be running.',
};

/** Gives the job its run id, or returns how it ended without one. */
export async function sendRun(host: RunHost): Promise<Ending | undefined> {
  const { run } = host;
  const { job } = run;
  if (job.state === 'running') return replay(host);
  try {
    const client = new HermesClient(connectionTo(job.spec.address));
    await prepare(host, client);
    host.save();
    await host.beforeSend?.();
    const running = markRunning(run.runtime, job);
    run.refresh();
    if (!running) return stoppedBy('cancel', job);
    await post(host, client);
    return undefined;
  } catch (error) {
    if (!(error instanceof BridgeError)) throw error;
    if (job.state !== 'queued' && !provesRefusal(error)) return replay(host);
    const { code, message, action } = error;
    job.report.refusal = { code, message, action };
    return { state: 'failed', actor: 'worker', reason: 'not_accepted', cause: message, neverRan: true };
  }
}

async function prepare(host: RunHost, client: HermesClient): Promise<void> {
  const { job } = host.run;
  const traits = await readTraits(client);
  job.report.version = traits.version;
  job.report.from021 = traits.from021;
  job.report.replayScope = traits.replaysSafely ? scopeOf(client) : undefined;
  if (await ignoresModelChoice(job, client, traits)) {
    warn(job, 'model_override_ignored');
    job.report.modelUsedInstead = traits.defaultAlias;
  }
  const body = runBody(host.read('prompt'), job.spec.continues, job.spec);
  const history = traits.from021 ? {} : await historyOf(job, client);
  host.write('request', JSON.stringify({ ...body, ...history }));
}

/** Before 0.21, Hermes stores a turn under its session id but does not load the earlier turns, so they are sent along. */
async function historyOf({ spec }: HermesJob, client: HermesClient): Promise<object> {
  if (!spec.continues) return {};
  const session = await readSession(client, spec.continues);
  const turns = spokenTurns(session);
  if (turns.length === 0 && spec.expectsHistory) {
    const action = 'Start a new conversation, and repeat in the prompt what Hermes needs to know.';
    throw new BridgeError('not_found', 'Hermes no longer has the earlier turns of this session.', action);
  }
  return { session_id: session.id, conversation_history: turns };
}

/** Older versions echo any model name, but act only on an alias from their own `model_routes`. */
async function ignoresModelChoice({ spec }: HermesJob, client: HermesClient, traits: Traits): Promise<boolean> {
  if (traits.usesModelOverride) return false;
  if (spec.provider || spec.modelOptions) return true;
  if (!spec.model) return false;
  const { data } = await client.get('/v1/models');
  return !(Array.isArray(data) && data.some((entry) => digString(entry, 'id') === spec.model));
}

async function post(host: RunHost, client: HermesClient): Promise<void> {
  const { job } = host.run;
  const reply = await client.call('POST', '/v1/runs', {
    body: host.read('request'),
    headers: { 'idempotency-key': idempotencyKey(job) },
    timeoutMs: SEND_TIMEOUT_MS,
  });
  const runId = digString(reply, 'run_id');
  if (!runId || !HERMES_ID.test(runId)) throw new HermesError('malformed', 'POST /v1/runs');
  job.nativeId = runId;
  job.report.ackStatus = digString(reply, 'status')?.match(/^[a-z_]{1,32}$/)?.[0] ?? 'started';
  job.report.ackReplayed = reply.replayed === true;
  host.save();
  host.onAccepted?.();
  host.run.announce();
}

/** Sends the run again, after a send that may have arrived. A refusal now does not prove that the first one failed. */
async function replay(host: RunHost): Promise<Ending | undefined> {
  const { run } = host;
  for (let attempt = 0; attempt < REPLAY_ATTEMPTS && mayReplay(run.job) && !run.stopCause(); attempt++) {
    await sleep(attempt * 1000);
    try {
      const client = new HermesClient(connectionTo(run.job.spec.address));
      if (scopeOf(client) !== run.job.report.replayScope || !(await readTraits(client)).replaysSafely) break;
      await post(host, client);
      return undefined;
    } catch (error) {
      if (!(error instanceof BridgeError)) throw error;
    }
  }
  return ACK_LOST;
}

function provesRefusal(error: BridgeError): boolean {
  if (!(error instanceof HermesError)) return false;
  const { fault } = error;
  return fault === 'refused' || fault === 503 || (typeof fault === 'number' && fault < 500);
}

/** Hermes files its idempotency records under the API key: with another key, a second send would run again. */
function scopeOf({ connection }: HermesClient): string {
  return sha256(`replay scope\n${connection.key}`).slice(0, 8);
}

/** Two remote clients may choose the same request id, so their jobs use the job's id instead. */
function idempotencyKey({ id, client, requestId }: HermesJob): string {
  return `chatgpt-bridge-${client === null ? (requestId ?? id) : id}`;
}
