// A queued job waits in its supervisor until its slot has room.

import type { Runtime } from '../base/bridge/runtime.js';
import { resolveWorkspace } from '../workspace/workspace.js';
import type { Listener } from './bell.js';
import { type Ending, type Job, stoppedBy } from './job.js';
import { selectJobs } from './queries.js';
import { lookAfter } from './supervisors.js';

/** How many jobs of a slot may run at once. With `unknownBlocks`, one whose outcome is unknown counts as running. */
export type Room = { limit: number; unknownBlocks?: boolean };

/** An approved job's place in the queue of its slot. Jobs that needed no approval have none, and come first. */
type Turn = Room & { place: number };

/** What this file needs of a `Supervision`. */
type Waiter = { runtime: Runtime; job: Job; listener: Listener; stopCause(): Job['stop'] };

/** How often to check the jobs ahead without a ring of the bell, since a supervisor that dies cannot ring it. */
const LOOK_AGAIN_MS = 1000;

const PLACE = "coalesce(turn ->> 'place', 0)";

const WORKSPACE_SWAPPED: Ending = {
  state: 'failed',
  actor: 'start',
  reason: 'workspace_changed',
  cause: 'Its workspace was removed, or replaced by a link, after the approval. So it never ran.',
  neverRan: true,
};

/** Puts a job at the end of its slot's queue. Call it in the transaction that approves the job. */
export function joinQueue({ db }: Runtime, job: Job, room: Room): void {
  const last = db.count(`SELECT max(${PLACE}) FROM jobs WHERE state IN ('queued', 'running') AND slot = ?`, job.slot);
  const turn: Turn = { ...room, place: last + 1 };
  db.run('UPDATE jobs SET turn = ? WHERE id = ?', JSON.stringify(turn), job.id);
}

/** Whether the job is approved, and held back only by the jobs ahead of it. */
export function isWaitingForRoom(runtime: Runtime, job: Job): boolean {
  const turn = job.state === 'queued' ? turnOf(runtime, job) : undefined;
  return turn !== undefined && blockersOf(runtime, job, turn).length > 0;
}

/** Holds a job that joined a queue at its approval. Returns its ending if it must not start after all. */
export async function awaitApprovedTurn(run: Waiter): Promise<Ending | undefined> {
  const { runtime, job } = run;
  const turn = turnOf(runtime, job);
  if (!turn || job.state !== 'queued') return undefined;
  const cancelled = await awaitTurn(run, turn);
  // While this job waited, a job ahead of it could have replaced its workspace with a link.
  const swapped = job.workspace !== null && resolveWorkspace(job.workspace) !== job.workspace;
  return cancelled ?? (swapped ? WORKSPACE_SWAPPED : undefined);
}

/** Holds a queued job until its slot has room for it. Returns its ending if it is cancelled first. */
export async function awaitTurn(run: Waiter, room: Room): Promise<Ending | undefined> {
  while (run.job.state === 'queued') {
    const cause = run.stopCause();
    if (cause) return stoppedBy(cause, run.job);
    const blockers = blockersOf(run.runtime, run.job, room);
    if (blockers.length === 0) break;
    for (const job of blockers) lookAfter(run.runtime, job);
    await run.listener.pause(LOOK_AGAIN_MS);
  }
  return undefined;
}

/** The jobs ahead if they fill the slot, and otherwise any earlier turn of the same conversation. */
function blockersOf(runtime: Runtime, job: Job, { limit, unknownBlocks }: Room): Job[] {
  // Places and rows are both numbered under the write lock, so all supervisors agree on the order.
  const clause = `WHERE state IN ('queued', 'running'${unknownBlocks ? ", 'unknown'" : ''}) AND slot = @slot AND id != @id
    AND (state != 'queued' OR (${PLACE}, rowid) < (SELECT ${PLACE}, rowid FROM jobs WHERE id = @id))`;
  const ahead = selectJobs(runtime, clause, { slot: job.slot, id: job.id });
  return ahead.length >= limit ? ahead : ahead.filter(({ sessionId }) => sessionId && sessionId === job.sessionId);
}

function turnOf({ db }: Runtime, job: Job): Turn | undefined {
  const stored = db.get<{ turn: string | null }>('SELECT turn FROM jobs WHERE id = ?', job.id)?.turn;
  return stored ? JSON.parse(stored) : undefined;
}
