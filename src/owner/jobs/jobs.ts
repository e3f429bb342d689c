// Jobs of every agent in one form. These are also the shapes that `--json` prints.
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { clip } from '../../core/base/text/code-points.js';
import { dig } from '../../core/base/text/json.js';
import { pendingApproval } from '../../core/jobs/approvals.js';
import { isLive, type Job, type JobState, type Warning } from '../../core/jobs/job.js';
import {
  changesOf,
  changeWarnings,
  type JobChanges,
  type UndoState,
  undoStateOf,
} from '../../core/jobs/job-changes.js';
import { newestJobs } from '../../core/jobs/queries.js';
import { sweep } from '../../core/jobs/supervisors.js';
import { readPage } from '../../core/jobs/texts.js';
import { loadOwnerSide } from '../../toolsets/agents.js';

export const JOB_STATES = [
  'awaiting_approval',
  'queued',
  'running',
  'unknown',
  'completed',
  'failed',
  'cancelled',
  'timed_out',
  'denied',
  'expired',
] as const satisfies JobState[];

export type JobRow = Pick<
  Job,
  'id' | 'agent' | 'state' | 'caller' | 'client' | 'workspace' | 'created' | 'started' | 'finished'
> & {
  /** The start of the prompt, on one line. */
  title: string;
  needs_approval: boolean;
  undone: boolean;
  undo: UndoState | null;
  pruned: boolean;
};

export type JobDetails = JobRow & {
  native_id: string | null;
  request_id: string | null;
  facts: Record<string, string | null>;
  cause: string | null;
  warnings: Warning[];
  changes: JobChanges | null;
  prompt: string;
  answer: string;
};

/** `before` is the `created` of the last job of the page before. */
export type JobFilter = { limit: number; agent?: string; state?: JobState; before?: number };

export const PRUNED = 'The job was pruned: its prompt, output and changes are gone.';

export const UNDO_WORDS: Record<UndoState, string> = {
  whole: 'undone',
  partial: 'partly undone',
  unfinished: 'undo unfinished',
};

const TITLE_CHARS = 100;
const MAX_TEXT_CHARS = 200_000;

/** Newest first. */
export function listJobs(bridge: Bridge, { agent, state, before, limit }: JobFilter): JobRow[] {
  sweep(bridge);
  return newestJobs(bridge, { agent, state, createdBefore: before }, limit).map((job) => toRow(bridge, job));
}

export async function describeJob(bridge: Bridge, job: Job): Promise<JobDetails> {
  const side = await loadOwnerSide(job);
  const read = (kind: 'prompt' | 'answer'): string =>
    clip(readPage(bridge, job.id, kind, 0, MAX_TEXT_CHARS + 1).text, MAX_TEXT_CHARS);
  return {
    ...toRow(bridge, job),
    native_id: job.nativeId,
    request_id: job.requestId,
    facts: side.describe(job),
    cause: job.outcome?.cause ?? null,
    warnings: [...(side.warnings?.(job) ?? []), ...warningsOf(bridge, job)],
    changes: changesOf(bridge, job),
    prompt: read('prompt'),
    answer: read('answer'),
  };
}

export function toRow(bridge: Bridge, job: Job): JobRow {
  const { id, agent, state, caller, client, workspace, created, started, finished } = job;
  const start = readPage(bridge, id, 'prompt', 0, 4 * TITLE_CHARS).text.trim();
  return {
    id,
    agent,
    state,
    caller,
    client,
    workspace,
    created,
    started,
    finished,
    title: clip(start.replace(/\s*\n.*/s, ''), TITLE_CHARS),
    needs_approval: isLive(job) && pendingApproval(bridge, id) !== undefined,
    undone: job.outcome?.undone ?? false,
    undo: undoStateOf(bridge, job),
    pruned: job.outcome?.pruned ?? false,
  };
}

/** A job's status in a word or two, for the owner. */
export function standingOf({ state, needs_approval, undo }: JobRow): string {
  if (needs_approval) return 'needs approval';
  return undo ? UNDO_WORDS[undo] : state.replace('_', ' ');
}

function warningsOf(bridge: Bridge, job: Job): Warning[] {
  const own = dig(job.report, 'warnings');
  const cut = { code: 'output_truncated', message: 'The job printed more than is kept, so its log is incomplete.' };
  return [
    ...(Array.isArray(own) ? own : []),
    ...(dig(job.report, 'outputTruncated') ? [cut] : []),
    ...changeWarnings(bridge, job),
  ];
}
