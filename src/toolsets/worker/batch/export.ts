import { closeSync, mkdirSync, openSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Runtime } from '../../../core/base/bridge/runtime.js';
import type { Home } from '../../../core/base/home.js';
import { jobFolder } from '../job.js';
import { type StoredItem, toResult } from './results.js';

const PAGE_ROWS = 100;

export function exportFiles(home: Home, jobId: string): { results: string; review: string } {
  const folder = jobFolder(home, jobId);
  return { results: join(folder, 'results.jsonl'), review: join(folder, 'review.jsonl') };
}

/** Writes the batch's two files, and those of the earlier batches in which it marked a conflict. */
export function exportBatch(runtime: Runtime, jobId: string): void {
  const contradicted = runtime.db.all<{ job_id: string }>(
    `SELECT DISTINCT earlier.job_id FROM worker_records AS own JOIN worker_records AS earlier ON earlier.id = own.verifies
     WHERE own.job_id = ? AND own.conflict`,
    jobId,
  );
  for (const id of [jobId, ...contradicted.map(({ job_id }) => job_id)]) {
    const { results, review } = exportFiles(runtime.home, id);
    mkdirSync(jobFolder(runtime.home, id), { recursive: true, mode: 0o700 });
    replaceFile(results, exportLines(runtime, id, false));
    replaceFile(review, exportLines(runtime, id, true));
  }
}

/** The items settled so far, as pieces of JSONL in input order. Each has its `input`, exactly as it was read. */
export function* exportLines(runtime: Runtime, jobId: string, reviewOnly: boolean): Generator<string> {
  const sql = `SELECT * FROM worker_results WHERE job_id = ? AND id > ? AND +needs_review >= ?
    ORDER BY id LIMIT ${PAGE_ROWS}`;
  for (let afterId = 0; ; ) {
    const rows = runtime.db.all<StoredItem>(sql, jobId, afterId, Number(reviewOnly));
    const last = rows.at(-1);
    if (!last) return;
    yield rows.map((row) => `${JSON.stringify(toResult(row)).slice(0, -1)},"input":${row.input}}\n`).join('');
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
