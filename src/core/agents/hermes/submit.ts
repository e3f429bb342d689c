import type { Bridge } from '../../base/bridge/bridge.js';
import { BridgeError } from '../../base/errors.js';
import { type Admitted, admit, checkSessionIdle, findReplay } from '../../jobs/admission.js';
import { checkPrompt } from '../../jobs/input.js';
import { mintId } from '../../jobs/job.js';
import { reopenJob } from '../../jobs/lifecycle.js';
import { countMatching, findJob, findRequest, readJob } from '../../jobs/queries.js';
import { awaitJob, type Wait } from '../../jobs/waiting.js';
import { hermesAddress } from './connect.js';
import { type HermesJob, type ModelChoice, mayReplay } from './job.js';
import { checkId, checkModelChoice, fingerprintOf, runBody } from './request.js';

export type HermesSubmission = ModelChoice & {
  caller: string;
  prompt: string;
  requestId: string;
  sessionId: string | null;
  /** Set when `sessionId` came from this context, and not from the caller. */
  contextId: string | null;
};

const MAX_PROMPT_CHARS = 32_000;

/** Returns once Hermes has acknowledged the run. `replayed` means that it had done so before this call. */
export async function submitHermes(
  bridge: Bridge,
  submission: HermesSubmission,
  wait: Wait,
): Promise<Admitted<HermesJob>> {
  checkId('request_id', submission.requestId);
  checkPrompt(submission.prompt, MAX_PROMPT_CHARS);
  checkModelChoice(submission);
  const { job, replayed } = findRetry(bridge, submission) ?? admitRun(bridge, submission);
  if (job.nativeId) return { job, replayed };

  if (job.state === 'unknown' && mayReplay(job)) reopenJob(bridge, job);
  const sent = await awaitJob(bridge, readJob<HermesJob>(bridge, job.id), wait, ({ nativeId }) => nativeId !== null);
  if (!sent.nativeId) throw whyUnacknowledged(sent);
  return { job: sent, replayed: false };
}

function findRetry(bridge: Bridge, submission: HermesSubmission): Admitted<HermesJob> | undefined {
  const { prompt, requestId, sessionId, contextId } = submission;
  // A context's session may have moved on since the first call, through that very call.
  const first = contextId === null ? undefined : findRequest<HermesJob>(bridge, 'hermes', requestId);
  const sessions =
    first && (first.contextId ?? contextId) === contextId ? [sessionId, first.spec.continues] : [sessionId];
  const fingerprints = sessions.map((session) => fingerprintOf(runBody(prompt, session, submission)));
  const job = findReplay<HermesJob>(bridge, 'hermes', requestId, fingerprints);
  return job && { job, replayed: true };
}

function admitRun(bridge: Bridge, submission: HermesSubmission): Admitted<HermesJob> {
  const { caller, prompt, requestId, sessionId, contextId, model, provider, modelOptions } = submission;
  const address = hermesAddress(bridge);
  if (sessionId !== null) checkFollowUp(bridge, sessionId, submission);
  const expectsHistory = countMatching(bridge, { agent: 'hermes', sessionId, state: 'completed' }) > 0;
  return admit<HermesJob>(bridge, {
    id: mintId('hermes_', 32),
    agent: 'hermes',
    caller,
    prompt,
    requestId,
    contextId,
    sessionId,
    fingerprint: fingerprintOf(runBody(prompt, sessionId, submission)),
    spec: { address, continues: sessionId, expectsHistory, model, provider, modelOptions },
    maxRuntimeSeconds: bridge.config.hermes.max_runtime_seconds,
    checkRoom: () => {
      if (sessionId !== null) checkSessionIdle(bridge, 'hermes', sessionId);
      if (contextId !== null) checkContextIdle(bridge, contextId);
    },
    auditDetails: { model_override: model !== null, provider_override: provider !== null },
  });
}

/** Hermes's sessions include the owner's private chats, so only those that began here can be continued. */
function checkFollowUp(bridge: Bridge, sessionId: string, { model, provider, modelOptions }: ModelChoice): void {
  checkId('session_id', sessionId);
  if (!findJob(bridge, 'hermes', 'session_id', sessionId)) {
    const action = 'Use a session_id from hermes_task_status or hermes_task_result.';
    throw new BridgeError('not_found', 'That session was not started through this bridge.', action);
  }
  if (model === null && provider === null && modelOptions === null) return;
  const message = 'model, provider and model_options cannot change within a session.';
  throw new BridgeError('invalid_argument', message, 'Leave them out, or start a new conversation.');
}

/** A context's first run may not have reported its session yet. */
function checkContextIdle(bridge: Bridge, contextId: string): void {
  const latest = findJob<HermesJob>(bridge, 'hermes', 'context_id', contextId);
  if (latest?.state !== 'queued' && latest?.state !== 'running') return;
  throw new BridgeError(
    'busy',
    "This context's previous Hermes task is still running.",
    'Wait for it, then send this again.',
  );
}

function whyUnacknowledged({ state, report, outcome }: HermesJob): BridgeError {
  if (report.refusal) return new BridgeError(report.refusal.code, report.refusal.message, report.refusal.action);
  if (outcome?.neverRan) return new BridgeError('unavailable', String(outcome.cause), 'Send the same call again.');
  if (state === 'queued' || state === 'running') {
    const action = 'Repeat this call with the same request_id. It will not run twice.';
    return new BridgeError('outcome_unknown', 'Hermes has not acknowledged the task yet.', action);
  }
  const action =
    'It is not sent again unless Hermes can recognise a repeat. Ask the owner before you use a new request_id.';
  return new BridgeError(
    state === 'unknown' ? 'outcome_unknown' : 'conflict',
    outcome?.cause ?? `The task is ${state}.`,
    action,
  );
}
