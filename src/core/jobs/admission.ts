// Storing new jobs, queueing approved ones, and the checks for room that the agents share.
import type { Bridge } from '../base/bridge/bridge.js';
import type { Runtime } from '../base/bridge/runtime.js';
import { now } from '../base/clock.js';
import { fullInboxAdvice } from '../base/config/owner-link.js';
import { BridgeError } from '../base/errors.js';
import { isAlive } from '../os/identity.js';
import { requireSupportedSystem } from '../os/system.js';
import { decideApproval, openApproval } from './approvals.js';
import { isLive, type Job } from './job.js';
import { storeOrigin, supplyMissingOrigin } from './origin.js';
import { readJob } from './queries.js';
import { isWaitingForRoom, joinQueue, type Room } from './queue.js';
import { claimJob, sweep } from './supervisors.js';
import { appendText } from './texts.js';
import { BLANK_JOB, insertJob } from './writes.js';

type Asked = 'id' | 'agent' | 'caller' | 'requestId' | 'fingerprint' | 'spec' | 'maxRuntimeSeconds';

export type NewJob<Kind extends Job> = Pick<Kind, Asked> &
  Partial<Pick<Kind, 'contextId' | 'workspace' | 'slot' | 'sessionId'>> & {
    prompt: string;
    /** Set when the job must wait for the owner. */
    approvalTtlSeconds?: number;
  };

/** Stores a job that this process supervises itself, so that no supervisor is started while it lives. */
export function admitHere<Kind extends Job>(runtime: Runtime, newJob: NewJob<Kind>): Kind {
  requireSupportedSystem();
  return runtime.db.transaction(() => claimJob(runtime, storeJob(runtime, newJob).id) as Kind);
}

/**
 * Moves an approved job to `queued`, and stores its spec and runtime limit as given. With `room`, it starts only when
 * its slot is below that limit. `check` runs under the write lock, and can refuse by throwing.
 */
export function admitApproved(
  runtime: Runtime,
  job: Job,
  approvalId: number,
  { room, check }: { room?: Room; check?: () => void } = {},
): void {
  requireSupportedSystem();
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

/** A job submitted under version 0.1.0 has that version's supervisor, which would ignore the queue and start it at once. */
function checkCanQueue(runtime: Runtime, job: Job): void {
  if (!isAlive(job.supervisor) || !isWaitingForRoom(runtime, job)) return;
  const message = 'There is no room for this job yet, and the older bridge that holds it cannot queue it.';
  throw new BridgeError('busy', message, 'Wait for a running job to end, then approve it again.');
}

export function countInSlot(runtime: Runtime, slot: string, states: Job['state'][] = ['queued', 'running']): number {
  const sql = 'SELECT count(*) FROM jobs WHERE state IN (SELECT value FROM json_each(?)) AND slot = ?';
  return runtime.db.count(sql, JSON.stringify(states), slot);
}

/** `jobs` describes the slot's jobs for the message, as in "jobs in /w/shop". */
export function checkInboxRoom(bridge: Bridge, slot: string, limit: number, jobs: string): void {
  if (countInSlot(bridge, slot, ['awaiting_approval']) < limit) return;
  const message = `${limit} ${jobs} are waiting for approval already.`;
  throw new BridgeError('busy', message, fullInboxAdvice(bridge.config.ui));
}

/** A follow-up can only continue a job that has ended. */
export function checkEnded(job: Job): void {
  if (!isLive(job)) return;
  throw new BridgeError('busy', `The job to resume (${job.id}) has not ended.`, 'Wait for it, then send this again.');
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

/** Call it inside a transaction. */
export function storeJob<Kind extends Job>(runtime: Runtime, newJob: NewJob<Kind>): Kind {
  const { id, approvalTtlSeconds } = newJob;
  const state = approvalTtlSeconds ? 'awaiting_approval' : 'queued';
  insertJob(runtime.db, { ...BLANK_JOB, ...newJob, state, report: {}, client: runtime.client, created: now() });
  appendText(runtime, id, 'prompt', newJob.prompt);
  const job = readJob<Kind>(runtime, id);
  if (approvalTtlSeconds) {
    storeOrigin(runtime, id);
    openApproval(runtime, job, { subject: { kind: 'start' }, blocker: null, expires: now() + approvalTtlSeconds });
  }
  return job;
}
