import type { Runtime } from '../base/bridge/runtime.js';
import { now } from '../base/clock.js';
import { BridgeError } from '../base/errors.js';
import { countChars } from '../base/text/code-points.js';
import { isAlive } from '../os/identity.js';
import { decideApproval, openApproval } from './approvals.js';
import { auditJob } from './audit.js';
import { ringBell } from './bell.js';
import type { Job } from './job.js';
import { storeOrigin, supplyMissingOrigin } from './origin.js';
import { findRequest, readJob } from './queries.js';
import { isWaitingForRoom, joinQueue, type Room } from './queue.js';
import { claimJob, lookAfter, sweep } from './supervisors.js';
import { appendText } from './texts.js';
import { BLANK_JOB, insertJob } from './writes.js';

type Asked = 'id' | 'agent' | 'caller' | 'requestId' | 'fingerprint' | 'spec' | 'maxRuntimeSeconds';

export type Intent<Kind extends Job> = Pick<Kind, Asked> &
  Partial<Pick<Kind, 'contextId' | 'workspace' | 'slot' | 'sessionId'>> & {
    prompt: string;
    /** Set when the job must wait for the owner. */
    approvalTtlSeconds?: number;
    /** Runs under the write lock, and throws if there is no room. */
    checkRoom: () => void;
    auditDetails: Record<string, string | boolean | null>;
  };

type NewJob<Kind extends Job> = Omit<Intent<Kind>, 'checkRoom' | 'auditDetails'>;

export type Admitted<Kind extends Job> = { job: Kind; replayed: boolean };

/** Stores the intent, then starts its supervisor unless it must be approved first. A request that is already stored gets its first job back. */
export function admit<Kind extends Job>(runtime: Runtime, intent: Intent<Kind>): Admitted<Kind> {
  // A job that lost its supervisor must not hold a slot for ever.
  sweep(runtime);
  const admitted = runtime.db.transaction((): Admitted<Kind> => {
    const earlier = findReplay<Kind>(runtime, intent.agent, intent.requestId, [intent.fingerprint]);
    if (earlier) return { job: earlier, replayed: true };
    intent.checkRoom();
    return { job: insert(runtime, intent), replayed: false };
  });
  const { job, replayed } = admitted;
  if (!replayed) {
    const details = { ...intent.auditDetails, request_id: job.requestId, prompt_chars: countChars(intent.prompt) };
    const outcome = job.state === 'queued' ? 'queued' : 'pending_local_approval';
    auditJob(runtime, job, 'submit', outcome, details);
    ringBell(runtime.home);
  }
  return { job: lookAfter(runtime, job), replayed };
}

/** Stores a job that this process supervises itself, so that no supervisor is started while it lives. */
export function admitHere<Kind extends Job>(runtime: Runtime, intent: NewJob<Kind>): Kind {
  return runtime.db.transaction(() => claimJob(runtime, insert(runtime, intent).id) as Kind);
}

/** The job that answers a retry, if there is one. A request id that comes back with other input is refused. */
export function findReplay<Kind extends Job>(
  runtime: Runtime,
  agent: string,
  requestId: string | null,
  fingerprints: string[],
): Kind | undefined {
  const earlier = requestId === null ? undefined : findRequest<Kind>(runtime, agent, requestId);
  if (earlier && !fingerprints.includes(earlier.fingerprint)) {
    const action = 'Repeat the first call exactly to retry it, or use a new request_id for new work.';
    throw new BridgeError('conflict', 'This request_id was already used with other input.', action);
  }
  return earlier?.outcome?.neverRan ? undefined : earlier;
}

/**
 * awaiting_approval → queued. The job's spec and runtime limit are stored as given. With `room`, it starts only once
 * its slot has some. `check` runs under the write lock, and can refuse by throwing.
 */
export function admitApproved(
  runtime: Runtime,
  job: Job,
  approvalId: number,
  { room, check }: { room?: Room; check?: () => void } = {},
): void {
  sweep(runtime);
  decideApproval(runtime, job, approvalId, 'approved', () => {
    check?.();
    const sql =
      "UPDATE jobs SET state = 'queued', spec = ?, max_runtime_seconds = ? WHERE id = ? AND state = 'awaiting_approval'";
    runtime.db.run(sql, JSON.stringify(job.spec), job.maxRuntimeSeconds, job.id);
    supplyMissingOrigin(runtime, job.id);
    if (room) joinQueue(runtime, job, room);
    checkCanQueue(runtime, readJob(runtime, job.id));
  });
}

/** Version 0.1.0 kept a supervisor for each request. It knows no queue, and would start the job at once. */
function checkCanQueue(runtime: Runtime, job: Job): void {
  if (!isAlive(job.supervisor) || !isWaitingForRoom(runtime, job)) return;
  const message = 'There is no room for this job yet, and the older bridge that holds it cannot queue it.';
  throw new BridgeError('busy', message, 'Wait for a running job to end, then approve it again.');
}

export function countInSlot(runtime: Runtime, slot: string, states: Job['state'][]): number {
  const sql = 'SELECT count(*) FROM jobs WHERE state IN (SELECT value FROM json_each(?)) AND slot = ?';
  return runtime.db.count(sql, JSON.stringify(states), slot);
}

/** Two turns of one conversation cannot run at once: the later would not see the earlier. */
export function checkSessionIdle(runtime: Runtime, agent: string, sessionId: string): void {
  const sql = `SELECT coalesce(native_id, id) AS id FROM jobs
    WHERE agent = ? AND session_id = ? AND +state IN ('queued', 'running')`;
  const turn = runtime.db.get<{ id: string }>(sql, agent, sessionId);
  if (!turn) return;
  const message = `An earlier turn of this conversation is still running (${turn.id}).`;
  throw new BridgeError('busy', message, 'Wait for it with wait_seconds, then send this again.');
}

function insert<Kind extends Job>(runtime: Runtime, intent: NewJob<Kind>): Kind {
  const { id, approvalTtlSeconds } = intent;
  const state = approvalTtlSeconds ? 'awaiting_approval' : 'queued';
  insertJob(runtime.db, { ...BLANK_JOB, ...intent, state, report: {}, client: runtime.client, created: now() });
  appendText(runtime, id, 'prompt', intent.prompt);
  const job = readJob<Kind>(runtime, id);
  if (approvalTtlSeconds) {
    storeOrigin(runtime, id);
    openApproval(runtime, job, { subject: { kind: 'start' }, blocker: null, expires: now() + approvalTtlSeconds });
  }
  return job;
}
