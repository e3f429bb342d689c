// Jobs in the words and fields of codex-hermes-worker.
import { existsSync } from 'node:fs';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { now, toIsoTime } from '../../../core/base/clock.js';
import { ownerCommand } from '../../../core/base/config/owner-command.js';
import { isLive, type JobState } from '../../../core/jobs/job.js';
import { changesOf, changeWarnings } from '../../../core/jobs/job-changes.js';
import { readPage } from '../../../core/jobs/texts.js';
import { approvalAdvice } from '../../declare/ask-owner.js';
import { largestReply } from '../../declare/reply-size.js';
import {
  boolean,
  counts,
  type Fields,
  number,
  numberOrNull,
  string,
  stringOrNull,
  UNTRUSTED,
  warnings,
} from '../../declare/results.js';
import { changes } from '../../default/tools/changes-view.js';
import { exportFiles } from '../batch/export-files.js';
import { countResults } from '../batch/results.js';
import { type BatchJob, isBatch, newestOfLine, type TrustedJob } from '../job.js';

const RESULT_PAGE_CHARS = 12_000;
/** Leaves room for the field that a tool adds. */
const MAX_VIEW_CHARS = 39_900;

const STATUS_WORDS: Partial<Record<JobState, string>> = {
  awaiting_approval: 'pending_local_approval',
  denied: 'cancelled',
  expired: 'cancelled',
  timed_out: 'failed',
};

export const jobFields = {
  job_id: string,
  status: string,
  execution_mode: string,
  cancel_requested: boolean,
  error: stringOrNull,
  created_at: stringOrNull,
  started_at: stringOrNull,
  finished_at: stringOrNull,
  next: string,
};

export const statusFields = {
  ...jobFields,
  task_type: string,
  profile: string,
  output_schema: string,
  progress: number,
  total: numberOrNull,
  processed: number,
  failed_items: number,
  pending_items: number,
  estimated_seconds_left: numberOrNull,
};

export const summaryFields = {
  ...statusFields,
  high_confidence: number,
  low_confidence: number,
  conflicts: number,
  needs_review: number,
  categories: counts,
  result_jsonl: stringOrNull,
  review_manifest: stringOrNull,
  result_csv: stringOrNull,
};

export const trustedFields = {
  ...jobFields,
  task_id: string,
  working_directory: stringOrNull,
  toolsets: string.array(),
  allow_network: boolean,
  model: string,
  result: string,
  next_offset: numberOrNull,
  output_truncated: boolean,
  runtime_seconds: numberOrNull,
  changes,
  warnings,
  audit_log: string,
  note: string,
};

export function jobView(bridge: Bridge, job: BatchJob | TrustedJob): Fields<typeof jobFields> {
  return {
    job_id: job.id,
    status: STATUS_WORDS[job.state] ?? job.state,
    execution_mode: isBatch(job) ? 'restricted_batch' : 'trusted_full',
    cancel_requested: job.stop === 'cancel',
    error: job.state === 'cancelled' ? null : (job.outcome?.cause ?? null),
    created_at: isoTime(job.created),
    started_at: isoTime(job.started),
    finished_at: isoTime(job.finished),
    next: nextStep(bridge, job),
  };
}

export function statusView(bridge: Bridge, job: BatchJob): Fields<typeof statusFields> {
  const { total = null, processed = 0, failed = 0, secondsPerRecord, modelDown } = job.report;
  const moving = isLive(job) && !modelDown;
  const { task } = job.spec;
  const settled = processed + failed;
  return {
    ...jobView(bridge, job),
    task_type: task.type,
    profile: task.profile,
    output_schema: task.schemaName,
    progress: total ? Math.floor((1000 * settled) / total) / 1000 : 0,
    total,
    processed,
    failed_items: failed,
    pending_items: (total ?? 0) - settled,
    estimated_seconds_left:
      moving && total && secondsPerRecord ? Math.ceil((total - settled) * secondsPerRecord) : null,
  };
}

export function summaryView(bridge: Bridge, job: BatchJob): Fields<typeof summaryFields> {
  const files = job.report.exported && !job.outcome?.pruned ? exportFiles(bridge.home, job.id) : undefined;
  return {
    ...statusView(bridge, job),
    ...countResults(bridge, job.id),
    result_jsonl: files?.results ?? null,
    review_manifest: files?.review ?? null,
    // Version 0.1.0 wrote none.
    result_csv: files && existsSync(files.csv) ? files.csv : null,
  };
}

export function trustedView(bridge: Bridge, job: TrustedJob, offset = 0): Fields<typeof trustedFields> {
  const facts = {
    ...jobView(bridge, job),
    task_id: job.id,
    working_directory: job.workspace,
    toolsets: job.spec.toolsets,
    allow_network: job.spec.allowNetwork,
    model: job.spec.server.model,
    runtime_seconds: job.started === null ? null : Math.round((job.finished ?? now()) - job.started),
    changes: changesOf(bridge, job),
    warnings: changeWarnings(bridge, job),
    audit_log: bridge.audit.path,
    note: UNTRUSTED,
  };
  const withPage = (chars: number): Fields<typeof trustedFields> => {
    const { text, nextOffset } = readPage(bridge, job.id, 'answer', offset, chars);
    const output_truncated = nextOffset !== null || job.report.answerTruncated === true;
    return { ...facts, result: text, next_offset: nextOffset, output_truncated };
  };
  return largestReply(RESULT_PAGE_CHARS, withPage, MAX_VIEW_CHARS);
}

/** Whether a batch that has ended left records untried. */
export function endedEarly(job: BatchJob): boolean {
  const { total, processed = 0, failed = 0 } = job.report;
  return !isLive(job) && total !== undefined && processed + failed < total;
}

function nextStep(bridge: Bridge, job: BatchJob | TrustedJob): string {
  if (job.state === 'awaiting_approval') return approvalAdvice(bridge, job.id);
  if (isLive(job) && job.report.modelDown) {
    const trouble = job.report.modelTrouble ?? 'does not answer';
    return `The model server at ${job.spec.server.url} ${trouble}. The job waits, and goes on once it is back.`;
  }
  if (isLive(job)) return 'Call get_local_job_summary with this job_id and wait_seconds.';
  if (job.outcome?.pruned) return 'The job has ended, and its results have been pruned.';
  const newest = isBatch(job) ? newestOfLine(bridge, job) : job;
  if (newest.id !== job.id) return `The owner has resumed this batch as ${newest.id}, which has its answers too.`;
  if (isBatch(job) && endedEarly(job)) {
    return `The batch ended early. Its answers stay, and the owner can finish it with \`${ownerCommand(bridge.home, 'worker', 'resume', job.id)}\`.`;
  }
  return isBatch(job)
    ? 'The job has ended. Read only what you need with query_local_results, starting with needs_review.'
    : 'The job has ended. get_local_job_summary has its result and changes.';
}

function isoTime(unixSeconds: number | null): string | null {
  return unixSeconds === null ? null : toIsoTime(unixSeconds);
}
