// What is stored of a draft beside its jobs. A trigger adds the row with the first job, and `fate.ts` interprets it.
import type { Runtime } from '../base/bridge/runtime.js';
import { now } from '../base/clock.js';
import { BridgeError } from '../base/errors.js';
import type { Job } from './job.js';
import { newestJobs } from './queries.js';

export type DraftRow = {
  /** The id of its first job, and the session id of all its jobs. */
  id: string;
  /** Why it takes no more follow-ups, and so needs no copy. `unused` is an expiry that lost no changes. */
  closed: 'applied' | 'discarded' | 'expired' | 'unused' | null;
  /** The owner's words on discarding it. */
  reason: string | null;
  /** How much the owner has of the record of `takenJob`. `unfinished` is stored before the first file is written. */
  taken: 'whole' | 'part' | 'unfinished' | 'undone' | null;
  takenJob: string | null;
  /** The last branch and commit that an apply made. */
  branch: string | null;
  commit: string | null;
  /** When the owner, or expiry, last acted on it. */
  updated: number | null;
};

const COLUMNS = 'id, closed, reason, taken, taken_job AS takenJob, branch, commit_id AS "commit", updated';

/** The draft that a sandboxed job belongs to. Undefined for any other job. */
export function draftIdOf({ id, agent, sessionId }: Job): string | undefined {
  return agent === 'draft' ? (sessionId ?? id) : undefined;
}

export function findDraft({ db }: Runtime, id: string): DraftRow | undefined {
  return db.get(`SELECT ${COLUMNS} FROM drafts WHERE id = ?`, id);
}

export function readDraft(runtime: Runtime, id: string): DraftRow {
  const row = findDraft(runtime, id);
  if (!row) throw new BridgeError('not_found', 'There is no draft with that id.', 'See `bridge jobs list`.');
  return row;
}

export function openDrafts({ db }: Runtime): DraftRow[] {
  return db.all(`SELECT ${COLUMNS} FROM drafts WHERE closed IS NULL`);
}

/** Newest first. */
export function jobsOfDraft(runtime: Runtime, id: string): Job[] {
  return newestJobs(runtime, { agent: 'draft', sessionId: id });
}

/** `decide` runs under the write lock, so no follow-up is admitted between what it reads and what it returns. */
export function updateDraft(runtime: Runtime, id: string, decide: (row: DraftRow) => Partial<DraftRow>): void {
  runtime.db.transaction(() => {
    const row = readDraft(runtime, id);
    runtime.db.run(
      `UPDATE drafts SET closed = @closed, reason = @reason, taken = @taken, taken_job = @takenJob, branch = @branch,
         commit_id = @commit, updated = @updated WHERE id = @id`,
      { ...row, updated: now(), ...decide(row) },
    );
  });
}
