// The one way from a caller's input to a stored job: answer a retry, apply the policy, check for room, store, start.
import type { Bridge } from '../base/bridge/bridge.js';
import { BridgeError } from '../base/errors.js';
import { countChars } from '../base/text/code-points.js';
import { sortKeys } from '../base/text/json.js';
import { sha256 } from '../base/text/sha256.js';
import { requireSupportedSystem } from '../os/system.js';
import { checkSessionIdle, type NewJob, storeJob } from './admission.js';
import { auditJob } from './audit.js';
import { ringBell } from './bell.js';
import { checkRequestId } from './input.js';
import type { Job } from './job.js';
import { findRequest } from './queries.js';
import { lookAfter, sweep } from './supervisors.js';
import { BLANK_JOB } from './writes.js';

/** A caller's arguments as they arrived. Nothing in them may come from the config, the disk or another job. */
export type Submission = { caller: string; requestId: string | null };

/** The job that an agent's policy makes of a submission. */
export type Plan<Kind extends Job> = Omit<NewJob<Kind>, keyof Submission | 'agent' | 'fingerprint'> & {
  /** Throws if the job would pass a limit. It runs under the write lock, so two callers cannot take the same place. */
  checkRoom: () => void;
  /** Writes the files that the job needs. It runs last under the write lock, and no job is stored if it throws. */
  storeFiles?: () => void;
  auditDetails: Record<string, string | boolean | null>;
};

/** What one kind of job adds to the pipeline. */
export type Intake<Input, Kind extends Job> = {
  agent: string;
  /** Fills in defaults, and throws if the policy refuses. A retry skips it, so a later change of policy hides no job. */
  plan(bridge: Bridge, input: Input): Plan<Kind> | Promise<Plan<Kind>>;
  /**
   * Only for the kinds that version 0.1.0 had: the fingerprints that it may have stored if `input` created `job`.
   * A new job stores the first of them too, so that a retry is still recognised after a rollback.
   */
  oldFingerprints?(bridge: Bridge, input: Input, job: Pick<Kind, 'spec' | 'contextId' | 'inputFingerprint'>): string[];
};

/** `replayed` means that the call was a retry, and `job` is the one that the first call created. */
export type Submitted<Kind extends Job> = { job: Kind; replayed: boolean };

/** Stores the job, then starts its supervisor unless the owner must approve it first. */
export async function submitJob<Input extends Submission, Kind extends Job>(
  bridge: Bridge,
  intake: Intake<Input, Kind>,
  input: Input,
): Promise<Submitted<Kind>> {
  const { caller, requestId } = input;
  if (requestId !== null) checkRequestId(requestId);
  const retry = findRetry(bridge, intake, input);
  if (retry) return retry;

  requireSupportedSystem();
  const { checkRoom, storeFiles, auditDetails, ...plan } = await intake.plan(bridge, input);
  const inputFingerprint = fingerprintOf(input);
  const fingerprint = intake.oldFingerprints?.(bridge, input, { ...BLANK_JOB, ...plan })[0] ?? inputFingerprint;
  const newJob = { ...plan, agent: intake.agent, caller, requestId, fingerprint, inputFingerprint } as NewJob<Kind>;
  // A job that lost its supervisor must not take up room for ever.
  sweep(bridge);
  const { job, replayed } = bridge.db.transaction(() => {
    // The same request may have been stored by another call while this one was planned.
    const raced = findRetry(bridge, intake, input);
    if (raced) return raced;
    if (plan.sessionId && !plan.approvalTtlSeconds) checkSessionIdle(bridge, intake.agent, plan.sessionId);
    checkRoom();
    const stored = storeJob(bridge, newJob);
    storeFiles?.();
    return { job: stored, replayed: false };
  });
  if (!replayed) {
    const details = { ...auditDetails, request_id: requestId, prompt_chars: countChars(plan.prompt) };
    auditJob(bridge, job, 'submit', job.state === 'queued' ? 'queued' : 'pending_local_approval', details);
    ringBell(bridge.home);
  }
  return { job: lookAfter(bridge, job), replayed };
}

/** The first call's job, unless it never ran and may be sent again. A request id with other input is refused. */
function findRetry<Input extends Submission, Kind extends Job>(
  bridge: Bridge,
  { agent, oldFingerprints }: Intake<Input, Kind>,
  input: Input,
): Submitted<Kind> | undefined {
  const job = input.requestId === null ? undefined : findRequest<Kind>(bridge, agent, input.requestId);
  if (!job) return undefined;
  if (job.inputFingerprint === fingerprintOf(input) || oldFingerprints?.(bridge, input, job).includes(job.fingerprint))
    return job.outcome?.neverRan ? undefined : { job, replayed: true };
  throw reusedRequestId();
}

export function reusedRequestId(): BridgeError {
  const action = 'Repeat the first call exactly to retry it, or use a new request_id for new work.';
  return new BridgeError('conflict', 'This request_id was already used with other input.', action);
}

/** Nulls are left out, so adding an optional argument to a tool does not change the fingerprints of stored jobs. */
function fingerprintOf({ caller: _caller, ...input }: Submission): string {
  return sha256(JSON.stringify(sortKeys(input), (_key, value) => value ?? undefined));
}
