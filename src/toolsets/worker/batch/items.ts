// A batch's items in the database. All are stored before any is sent, and each is answered or failed only once.
import { createHash } from 'node:crypto';
import type { Runtime } from '../../../core/base/bridge/runtime.js';
import { now } from '../../../core/base/clock.js';
import { digNumber, type JsonObject } from '../../../core/base/text/json.js';
import type { BatchJob, BatchReport } from '../job.js';
import { VERIFICATION } from '../tasks.js';
import type { Outcome } from './answers.js';
import type { InputItem } from './input-item.js';

export const LOW_CONFIDENCE = 0.7;
export const HIGH_CONFIDENCE = 0.85;

/** The items that a resume sends: not those that could not be read. */
const UNANSWERED = "state != 'answered' AND input IS NOT NULL";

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

/**
 * Gives `job` a copy of the next items of `earlier`. Those that the model failed on are pending again.
 * Returns the last id that it copied, or undefined at the end.
 */
export function copyItems(
  runtime: Runtime,
  job: BatchJob,
  earlier: BatchJob,
  afterId: number,
  limit: number,
): number | undefined {
  const page = 'FROM worker_records WHERE job_id = @from AND id > @afterId ORDER BY id LIMIT @limit';
  const params = { from: earlier.id, to: job.id, model: earlier.spec.server.model, afterId, limit };
  runtime.db.run(
    `INSERT INTO worker_records (job_id, state, source_path, file, line, input, input_digest, answer, error, category,
       confidence, needs_review, conflict, verifies, created, answered_by)
     SELECT @to, iif(${UNANSWERED}, 'pending', state), source_path, file, line, input, input_digest, answer,
       iif(${UNANSWERED}, NULL, error), category, confidence, iif(${UNANSWERED}, 0, needs_review), conflict, verifies,
       created, iif(state = 'answered', coalesce(answered_by, @model), NULL) ${page}`,
    params,
  );
  return (
    runtime.db.get<{ id: number | null }>(`SELECT max(id) AS id FROM (SELECT id ${page})`, params)?.id ?? undefined
  );
}

export function countItems(runtime: Runtime, jobId: string): Pick<BatchReport, 'total' | 'processed' | 'failed'> {
  const sql = `SELECT count(*) AS total, count(*) FILTER (WHERE state = 'answered') AS processed,
    count(*) FILTER (WHERE state = 'failed') AS failed FROM worker_records WHERE job_id = ?`;
  return runtime.db.get(sql, jobId) as BatchReport;
}

export function countUnanswered(runtime: Runtime, jobId: string): number {
  return runtime.db.count(`SELECT count(*) FROM worker_records WHERE job_id = ? AND ${UNANSWERED}`, jobId);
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
