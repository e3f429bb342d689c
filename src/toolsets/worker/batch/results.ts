// Reading a batch's results: as counts, or a page at a time.

import type { Runtime } from '../../../core/base/bridge/runtime.js';
import { toIsoTime } from '../../../core/base/clock.js';
import { clip } from '../../../core/base/text/code-points.js';
import { foldCase } from '../../../core/base/text/fold-case.js';
import type { JsonObject } from '../../../core/base/text/json.js';
import { visibleTo } from '../../../core/jobs/queries.js';
import { cellsOf } from './cells.js';
import { HIGH_CONFIDENCE, LOW_CONFIDENCE } from './items.js';

/** An item, with its job's profile and model. `input` and `answer` are JSON texts. */
export type StoredItem = {
  id: number;
  job_id: string;
  state: 'answered' | 'failed' | 'pending';
  /** What the item is about. `file` and `line` say where it was read. */
  source_path: string;
  file: string;
  line: number | null;
  input: string | null;
  /** Tells apart the items that share a `source_path`. */
  input_digest: Buffer;
  answer: string | null;
  error: string | null;
  category: string | null;
  confidence: number | null;
  needs_review: 0 | 1;
  conflict: 0 | 1;
  /** For a verification, the item whose answer it checked. */
  verifies: number | null;
  created: number;
  /** Set for an answer that was taken over from an earlier batch. */
  answered_by: string | null;
  profile: string;
  model: string;
};

export type Result = Pick<
  StoredItem,
  'job_id' | 'source_path' | 'line' | 'category' | 'confidence' | 'verifies' | 'error' | 'model'
> & {
  record_id: number;
  status: StoredItem['state'];
  input_file: string;
  summary: string | null;
  evidence: unknown[];
  needs_review: boolean;
  conflict: boolean;
  fields: JsonObject;
  worker_profile: string;
  created_at: string;
};

/** Null leaves a filter out. */
export type Filters = {
  job_id: string | null;
  low_confidence: boolean | null;
  label: string | null;
  path_contains: string | null;
  function_address: string | null;
  needs_review: boolean | null;
  conflict: boolean | null;
};

/** `input_excerpt` is the start of the record's values, for a reader to tell what was judged. */
export type ShownResult = Result & { status: 'answered' | 'failed'; input_excerpt: string | null };

export type ResultPage = { count: number; total: number; next_offset: number | null; results: ShownResult[] };

export type Counts = { high_confidence: number; low_confidence: number; conflicts: number; needs_review: number };

const CONDITIONS: Record<keyof Filters, string> = {
  job_id: 'job_id = @job_id',
  low_confidence: `coalesce(confidence < ${LOW_CONFIDENCE}, 0) = @low_confidence`,
  label: 'category = @label',
  path_contains: 'instr(fold_case(source_path), fold_case(@path_contains)) > 0',
  function_address: 'source_path = @function_address',
  needs_review: 'needs_review = @needs_review',
  conflict: 'conflict = @conflict',
};

const MAX_LABELS = 30;
const MAX_EXCERPT_CHARS = 500;
const MIN_VALUE_CHARS = 80;

/** Items that need review come first, then the least confident. */
export function queryResults(
  runtime: Runtime,
  filters: Partial<Filters>,
  { offset, limit }: { offset: number; limit: number },
): ResultPage {
  // SQLite's own lower() knows only ASCII.
  runtime.db.sqlite.function('fold_case', { deterministic: true }, foldCase);
  const used = Object.entries(filters).filter(([, value]) => value !== null && value !== undefined);
  const conditions = [visibleTo(runtime), ...used.map(([name]) => CONDITIONS[name as keyof Filters])];
  const values = used.map(([name, value]) => [name, typeof value === 'boolean' ? Number(value) : value]);
  const params = { ...Object.fromEntries(values), client: runtime.client, offset, limit };
  const matching = `FROM worker_results WHERE ${conditions.join(' AND ')}`;
  const rows = runtime.db.all<StoredItem>(
    `SELECT * ${matching} ORDER BY needs_review DESC, confidence, id LIMIT @limit OFFSET @offset`,
    params,
  );
  const results = rows.map((row) => ({ ...toResult(row), input_excerpt: excerptOf(runtime, row) }) as ShownResult);
  return toPage(results, offset, runtime.db.count(`SELECT count(*) ${matching}`, params));
}

function excerptOf(runtime: Runtime, { input }: StoredItem): string | null {
  if (input === null) return null;
  const values = [...cellsOf(runtime, input).values()].filter(Boolean);
  // Each value gets a share, so that one long value does not push out those after it.
  const share = Math.max(MIN_VALUE_CHARS, Math.floor(MAX_EXCERPT_CHARS / values.length));
  return clip(values.map((value) => clip(value, share)).join(' | '), MAX_EXCERPT_CHARS);
}

export function toPage(results: ShownResult[], offset: number, total: number): ResultPage {
  const end = offset + results.length;
  return { count: results.length, total, next_offset: end < total ? end : null, results };
}

export function countResults(runtime: Runtime, jobId: string): Counts & { categories: Record<string, number> } {
  const counts = runtime.db.get<Counts>(
    `SELECT count(*) FILTER (WHERE confidence >= ${HIGH_CONFIDENCE}) AS high_confidence,
       count(*) FILTER (WHERE confidence < ${LOW_CONFIDENCE}) AS low_confidence,
       count(*) FILTER (WHERE conflict) AS conflicts, count(*) FILTER (WHERE needs_review) AS needs_review
     FROM worker_records WHERE job_id = ?`,
    jobId,
  ) as Counts;
  const labels = runtime.db.all<{ label: string; count: number }>(
    `SELECT substr(category, 1, 100) AS label, count(*) AS count FROM worker_records
     WHERE job_id = ? AND category IS NOT NULL GROUP BY label ORDER BY count DESC, label LIMIT ${MAX_LABELS}`,
    jobId,
  );
  return { ...counts, categories: Object.fromEntries(labels.map(({ label, count }) => [label, count])) };
}

/** `fields` holds the rest of the model's answer: whatever the common fields do not already show unchanged. */
export function toResult(row: StoredItem): Result {
  const answer: JsonObject = JSON.parse(row.answer ?? '{}');
  const common = {
    category: row.category,
    summary: typeof answer.summary === 'string' ? answer.summary : null,
    confidence: row.confidence,
    evidence: Array.isArray(answer.evidence) ? (answer.evidence as unknown[]) : [],
    needs_review: row.needs_review === 1,
  };
  const others = Object.entries(answer).filter(([name, value]) => (common as JsonObject)[name] !== value);
  return {
    record_id: row.id,
    job_id: row.job_id,
    status: row.state,
    source_path: row.source_path,
    input_file: row.file,
    line: row.line,
    ...common,
    conflict: row.conflict === 1,
    verifies: row.verifies,
    fields: Object.fromEntries(others),
    error: row.error,
    worker_profile: row.profile,
    model: row.answered_by ?? row.model,
    created_at: toIsoTime(row.created),
  };
}
