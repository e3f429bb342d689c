import { closeSync, mkdirSync, openSync, renameSync, writeFileSync } from 'node:fs';
import type { Runtime } from '../../../core/base/bridge/runtime.js';
import { isLive } from '../../../core/jobs/job.js';
import { readJob } from '../../../core/jobs/queries.js';
import { type BatchJob, jobFolder } from '../job.js';
import { toCsv } from './csv-export.js';
import { exportFiles } from './export-files.js';
import { type StoredItem, toResult } from './results.js';

/** `ended` says that the batch will answer no more, so its pending items are for a person to look at. */
export type Selection = { reviewOnly: boolean; ended: boolean };

const PAGE_ROWS = 100;
const NOT_REACHED = 'The batch ended before this record was answered.';

/** Writes the files of a batch that is ending, and those of the earlier batches in which it marked a conflict. */
export function exportBatch(runtime: Runtime, jobId: string): void {
  const contradicted = runtime.db.all<{ job_id: string }>(
    `SELECT DISTINCT earlier.job_id FROM worker_records AS own JOIN worker_records AS earlier ON earlier.id = own.verifies
     WHERE own.job_id = ? AND own.conflict`,
    jobId,
  );
  for (const id of [jobId, ...contradicted.map(({ job_id }) => job_id)]) {
    const job = readJob<BatchJob>(runtime, id);
    const all = { reviewOnly: false, ended: id === jobId || !isLive(job) };
    const { results, review, csv } = exportFiles(runtime.home, id);
    mkdirSync(jobFolder(runtime.home, id), { recursive: true, mode: 0o700 });
    replaceFile(results, exportJsonl(runtime, job, all));
    replaceFile(review, exportJsonl(runtime, job, { ...all, reviewOnly: true }));
    replaceFile(csv, exportCsv(runtime, job, all));
  }
}

/** Pieces of JSONL in input order. Each line has its `input`, exactly as it was read. */
export function* exportJsonl(runtime: Runtime, job: BatchJob, selection: Selection): Generator<string> {
  for (const rows of pagesOf(runtime, job, selection)) {
    yield rows.map((row) => `${JSON.stringify(toResult(row)).slice(0, -1)},"input":${row.input}}\n`).join('');
  }
}

export function exportCsv(runtime: Runtime, job: BatchJob, selection: Selection): Generator<string> {
  return toCsv(runtime, () => pagesOf(runtime, job, selection));
}

function* pagesOf(runtime: Runtime, { id, spec }: BatchJob, { reviewOnly, ended }: Selection): Generator<StoredItem[]> {
  const sql = `SELECT *, @profile AS profile, @model AS model FROM worker_records WHERE job_id = @id AND id > @afterId
    AND (@all OR +needs_review OR (@ended AND +state = 'pending')) ORDER BY id LIMIT ${PAGE_ROWS}`;
  const params = { id, profile: spec.task.profile, model: spec.server.model, all: +!reviewOnly, ended: +ended };
  for (let afterId = 0; ; ) {
    const rows = runtime.db.all<StoredItem>(sql, { ...params, afterId });
    const last = rows.at(-1);
    if (!last) return;
    yield rows.map((row) => (ended && row.state === 'pending' ? { ...row, needs_review: 1, error: NOT_REACHED } : row));
    afterId = last.id;
  }
}

function replaceFile(path: string, pieces: Iterable<string>): void {
  const draft = `${path}.${process.pid}`;
  const file = openSync(draft, 'w', 0o600);
  try {
    for (const piece of pieces) writeFileSync(file, piece);
  } finally {
    closeSync(file);
  }
  renameSync(draft, path);
}
