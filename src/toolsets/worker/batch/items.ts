// A batch's items in the database. All are stored before any is sent, and each is answered or failed only once.
import { createHash } from 'node:crypto';
import type { Runtime } from '../../../core/base/bridge/runtime.js';
import { now } from '../../../core/base/clock.js';
import { digNumber, type JsonObject } from '../../../core/base/text/json.js';
import type { BatchJob } from '../job.js';
import { VERIFICATION } from '../tasks.js';
import type { Outcome } from './answers.js';
import type { InputItem } from './input-item.js';

export const LOW_CONFIDENCE = 0.7;
export const HIGH_CONFIDENCE = 0.85;

/** In a verification, `verifies` is the id of the item being checked, and `earlier` is that item's answer. */
export type PendingItem = { id: number; input: string; verifies: number | null; earlier: string | null };

/** Call it inside a transaction. An item that could not be read is stored as failed. */
export function addItem(runtime: Runtime, job: BatchJob, item: InputItem): void {
  const { sourcePath, file, line, input = null, error = null } = item;
  const digest = createHash('sha256').update(`${sourcePath}\0${input}`).digest();
  runtime.db.run(
    `INSERT INTO worker_records
       (job_id, state, source_path, file, line, input, input_digest, error, needs_review, verifies, created)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    job.id,
    error ? 'failed' : 'pending',
    sourcePath,
    file,
    line,
    input,
    digest,
    error,
    error ? 1 : 0,
    job.spec.task.type === VERIFICATION ? findEarlier(runtime, job, digest, sourcePath) : null,
    now(),
  );
}

export function deleteItems(runtime: Runtime, jobId: string): void {
  runtime.db.run('DELETE FROM worker_records WHERE job_id = ?', jobId);
}

export function pendingItems(runtime: Runtime, job: BatchJob, afterId: number): PendingItem[] {
  return runtime.db.all(
    `SELECT id, input, verifies, (SELECT answer FROM worker_records WHERE id = own.verifies) AS earlier
     FROM worker_records AS own WHERE job_id = ? AND id > ? AND state = 'pending' ORDER BY id LIMIT ?`,
    job.id,
    afterId,
    job.spec.groupSize,
  );
}

/** Call it inside a transaction. Returns false if the item was no longer pending. */
export function settleItem(runtime: Runtime, job: BatchJob, item: PendingItem, outcome: Outcome): boolean {
  const { answer, error = null } = outcome;
  const confidence = digNumber(answer, 'confidence') ?? null;
  const doubtful = !answer || answer.needs_review === true || (confidence ?? 1) < LOW_CONFIDENCE;
  const changed = runtime.db.run(
    `UPDATE worker_records SET state = ?, answer = ?, error = ?, category = ?, confidence = ?, needs_review = ?, created = ?
     WHERE id = ? AND state = 'pending'`,
    answer ? 'answered' : 'failed',
    answer ? JSON.stringify(answer) : null,
    error,
    categoryOf(answer),
    confidence,
    doubtful ? 1 : 0,
    now(),
    item.id,
  );
  if (job.spec.task.type === VERIFICATION && answer?.verdict === 'disagree') {
    const sql = 'UPDATE worker_records SET conflict = 1, needs_review = 1 WHERE id IN (?, ?)';
    runtime.db.run(sql, item.id, item.verifies);
  }
  return changed > 0;
}

function categoryOf(answer: JsonObject = {}): string | null {
  return [answer.category, answer.subsystem, answer.verdict].find((label) => typeof label === 'string') ?? null;
}

/**
 * Finds the answer to verify: this client's newest for the identical item, or else for the same source. Answers that
 * are verifications do not count. Many items can share a source, such as the functions of a program.
 */
function findEarlier(runtime: Runtime, job: BatchJob, digest: Buffer, sourcePath: string): number | null {
  const newest = (column: string, value: Buffer | string): number | undefined => {
    const sql = `SELECT id FROM worker_results WHERE ${column} = ? AND state = 'answered' AND verifies IS NULL
      AND +client IS ? AND task_type != ? ORDER BY id DESC LIMIT 1`;
    return runtime.db.get<{ id: number }>(sql, value, job.client, VERIFICATION)?.id;
  };
  return newest('input_digest', digest) ?? newest('source_path', sourcePath) ?? null;
}
