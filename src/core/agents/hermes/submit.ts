import type { Bridge } from '../../base/bridge/bridge.js';
import { BridgeError, errorFromFacts } from '../../base/errors.js';
import { readOpenContext } from '../../jobs/contexts.js';
import { checkPrompt } from '../../jobs/input.js';
import { mintId } from '../../jobs/job.js';
import { reopenJob } from '../../jobs/lifecycle.js';
import { countMatching, findJob, readJob } from '../../jobs/queries.js';
import { type Intake, type Plan, type Submitted, submitJob } from '../../jobs/submit.js';
import { awaitJob, type Wait } from '../../jobs/waiting.js';
import { hermesAddress } from './connect.js';
import { type HermesJob, type ModelChoice, mayReplay } from './job.js';
import { checkId, checkModelChoice, fingerprintOf, runBody } from './request.js';

type HermesSubmission = ModelChoice & {
  caller: string;
  prompt: string;
  requestId: string;
  sessionId: string | null;
  /** Continues the context's session. It excludes `sessionId`. */
  contextId: string | null;
};

const MAX_PROMPT_CHARS = 32_000;

const intake: Intake<HermesSubmission, HermesJob> = {
  agent: 'hermes',
  plan,
  oldFingerprints(bridge, submission, job) {
    const { prompt, contextId } = submission;
    // The first call may itself have given the context its session, so the one that it continued counts too.
    const before = contextId !== null && (job.contextId ?? contextId) === contextId ? [job.spec.continues] : [];
    const sessions = [...before, chooseSession(bridge, submission)];
    return sessions.map((session) => fingerprintOf(runBody(prompt, session, submission)));
  },
};

/** Returns once Hermes has acknowledged the run. `replayed` means that it had done so before this call. */
export async function submitHermes(
  bridge: Bridge,
  submission: HermesSubmission,
  wait: Wait,
): Promise<Submitted<HermesJob>> {
  checkId('request_id', submission.requestId);
  checkPrompt(submission.prompt, MAX_PROMPT_CHARS);
  checkModelChoice(submission);
  const { job, replayed } = await submitJob(bridge, intake, submission);
  if (job.nativeId) return { job, replayed };

  if (job.state === 'unknown' && mayReplay(job)) reopenJob(bridge, job);
  const sent = await awaitJob(bridge, readJob<HermesJob>(bridge, job.id), wait, ({ nativeId }) => nativeId !== null);
  if (!sent.nativeId) throw whyUnacknowledged(sent);
  return { job: sent, replayed: false };
}

function plan(bridge: Bridge, submission: HermesSubmission): Plan<HermesJob> {
  const { prompt, contextId, model, provider, modelOptions } = submission;
  const sessionId = chooseSession(bridge, submission);
  const address = hermesAddress(bridge);
  if (sessionId !== null) checkFollowUp(bridge, sessionId, submission);
  const expectsHistory = countMatching(bridge, { agent: 'hermes', sessionId, state: 'completed' }) > 0;
  return {
    id: mintId('hermes_', 32),
    prompt,
    contextId,
    sessionId,
    spec: { address, continues: sessionId, expectsHistory, model, provider, modelOptions },
    maxRuntimeSeconds: bridge.config.hermes.max_runtime_seconds,
    checkRoom: () => contextId !== null && checkContextIdle(bridge, contextId),
    auditDetails: { model_override: model !== null, provider_override: provider !== null },
  };
}

function chooseSession(bridge: Bridge, { sessionId, contextId }: HermesSubmission): string | null {
  return contextId === null ? sessionId : readOpenContext(bridge, contextId).hermes_session_id;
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

/** The check for an idle session misses a context's first run, until that run has reported its session. */
function checkContextIdle(bridge: Bridge, contextId: string): void {
  const latest = findJob<HermesJob>(bridge, 'hermes', 'context_id', contextId);
  if (latest?.state !== 'queued' && latest?.state !== 'running') return;
  const message = "This context's previous Hermes task is still running.";
  throw new BridgeError('busy', message, 'Wait for it, then send this again.');
}

function whyUnacknowledged({ state, report, outcome }: HermesJob): BridgeError {
  if (report.refusal) return errorFromFacts(report.refusal);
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
