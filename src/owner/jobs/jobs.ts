// Jobs of every agent in one form. These are also the shapes that `--json` prints.

import { agentNameOf, DRAFT, isDraftJob } from '../../core/agents/drafts/job.js';
import { titleOf } from '../../core/agents/drafts/title.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { clip } from '../../core/base/text/code-points.js';
import { dig } from '../../core/base/text/json.js';
import { pendingApproval } from '../../core/jobs/approvals.js';
import { WITHDRAWN } from '../../core/jobs/cancel.js';
import { type Fate, fateOf } from '../../core/jobs/fate.js';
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
import { type DraftReview, describeFate, draftWarnings, reviewOf } from './draft-review.js';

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
  /** The title that the client gave, or else the start of the prompt, on one line. */
  title: string;
  needs_approval: boolean;
  /** It was cancelled while it waited for approval. Its `state` is then `denied`. */
  withdrawn: boolean;
  undone: boolean;
  undo: UndoState | null;
  pruned: boolean;
  /** It ran in a private copy, inside the bridge's sandbox. */
  sandboxed: boolean;
  /** What became of its draft, if it has one. */
  fate: Fate['state'] | null;
};

export type JobDetails = JobRow & {
  native_id: string | null;
  request_id: string | null;
  facts: Record<string, string | null>;
  cause: string | null;
  warnings: Warning[];
  changes: JobChanges | null;
  draft: DraftReview | null;
  refused_hosts: string[];
  prompt: string;
  answer: string;
};

export type JobFilter = { limit: number; agent?: string; state?: JobState };

export const PRUNED = 'The job was pruned: its prompt, output and changes are gone.';

export const UNDO_WORDS: Record<UndoState, string> = {
  whole: 'undone',
  partial: 'partly undone',
  unfinished: 'undo unfinished',
};

const FATE_WORDS: Record<Fate['state'], string> = {
  working: 'followed up',
  no_changes: 'no changes',
  waiting: 'needs review',
  apply_unfinished: 'apply unfinished',
  partly_applied: 'partly applied',
  applied: 'applied',
  undone: 'undone',
  discarded: 'discarded',
  expired: 'expired',
};

const MAX_TEXT_CHARS = 200_000;

/** Newest first. */
export function listJobs(bridge: Bridge, { agent, state, limit }: JobFilter): JobRow[] {
  sweep(bridge);
  // An agent's sandboxed jobs are stored under another name.
  const sandboxed = agent ? newestJobs(bridge, { state, agent: DRAFT, draftAgent: agent }, limit) : [];
  return [...newestJobs(bridge, { state, agent }, limit), ...sandboxed]
    .sort((a, b) => b.created - a.created)
    .slice(0, limit)
    .map((job) => toRow(bridge, job));
}

export async function describeJob(bridge: Bridge, job: Job): Promise<JobDetails> {
  const side = await loadOwnerSide(job);
  const read = (kind: 'prompt' | 'answer'): string =>
    clip(readPage(bridge, job.id, kind, 0, MAX_TEXT_CHARS + 1).text, MAX_TEXT_CHARS);
  const draft = reviewOf(bridge, job);
  return {
    ...toRow(bridge, job),
    native_id: job.nativeId,
    request_id: job.requestId,
    facts: { ...side.describe(job), ...(draft && describeFate(draft)) },
    cause: job.outcome?.cause ?? null,
    warnings: [...(side.warnings?.(job) ?? []), ...warningsOf(bridge, job)],
    changes: changesOf(bridge, job),
    draft,
    refused_hosts: (isDraftJob(job) && job.report.refusedHosts) || [],
    prompt: read('prompt'),
    answer: read('answer'),
  };
}

export function toRow(bridge: Bridge, job: Job): JobRow {
  const { id, state, caller, client, workspace, created, started, finished } = job;
  return {
    id,
    agent: agentNameOf(job),
    state,
    caller,
    client,
    workspace,
    created,
    started,
    finished,
    title: titleOf(bridge, job),
    needs_approval: isLive(job) && pendingApproval(bridge, id) !== undefined,
    withdrawn: job.outcome?.cause === WITHDRAWN,
    undone: job.outcome?.undone ?? false,
    undo: undoStateOf(bridge, job),
    pruned: job.outcome?.pruned ?? false,
    sandboxed: isDraftJob(job),
    fate: fateOf(bridge, job)?.state ?? null,
  };
}

/** A job's status in a word or two, for the owner. */
export function standingOf({ state, needs_approval, withdrawn, undo, fate }: JobRow): string {
  if (needs_approval) return 'needs approval';
  if (withdrawn) return 'cancelled';
  const ending = state.replace('_', ' ');
  if (!fate || isLive({ state })) return undo ? UNDO_WORDS[undo] : ending;
  return state === 'completed' ? FATE_WORDS[fate] : `${ending}, ${FATE_WORDS[fate]}`;
}

export function warningsOf(bridge: Bridge, job: Job): Warning[] {
  const own = dig(job.report, 'warnings');
  const cut = { code: 'output_truncated', message: 'The job printed more than is kept, so its log is incomplete.' };
  return [
    ...(Array.isArray(own) ? own : []),
    ...(dig(job.report, 'outputTruncated') ? [cut] : []),
    ...(isDraftJob(job) ? draftWarnings(bridge, job) : changeWarnings(bridge, job)),
  ];
}
