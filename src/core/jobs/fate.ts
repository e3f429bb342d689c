// What became of a draft. It follows from the draft's jobs and from what the owner has done, so no job has to store it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Runtime } from '../base/bridge/runtime.js';
import { BridgeError } from '../base/errors.js';
import { dig } from '../base/text/json.js';
import { recordFolder } from '../workspace/changes/layout.js';
import { readSummary } from '../workspace/changes/saved.js';
import { type DraftRow, draftIdOf, jobsOfDraft, openDrafts, readDraft } from './draft-rows.js';
import { isLive, type Job } from './job.js';

export const FATES = {
  working: 'An agent is working on the draft.',
  no_changes: 'The draft has no changes to apply.',
  waiting: 'The draft waits for the owner, and none of it is applied.',
  apply_unfinished: 'An apply or undo of the draft began and has not finished.',
  partly_applied: 'The owner has applied a part of the draft.',
  applied: 'The owner has applied the draft.',
  undone: 'The owner applied the draft, then took that back.',
  discarded: 'The owner has discarded the draft.',
  expired: 'The draft expired before the owner applied it.',
} as const;

const UNRECORDED = "What the draft's last job changed is not on record, so it cannot be applied.";
const RECORD_AGAIN = 'A follow-up works in the same copy, and tries again to record all of it.';

const CLOSINGS = { applied: 'was applied', discarded: 'was discarded', expired: 'has expired', unused: 'has expired' };

export type Fate = {
  draft: string;
  state: keyof typeof FATES;
  /** The state in a sentence or two. It never holds `reason`. */
  message: string;
  /** It still has its copy, and takes follow-ups. */
  open: boolean;
  /** It has changes on which the owner has yet to decide. */
  waits: boolean;
  /** Its newest job that has a diff. That diff is the sum of the draft's jobs up to it. */
  latest: string | null;
  reason: string | null;
  branch: string | null;
  commit: string | null;
  /** When a job of it last ended, or the owner last acted on it. Expiry counts from here. */
  since: number;
};

/** Null for a job that is no draft, or that only reads. */
export function fateOf(runtime: Runtime, job: Job): Fate | null {
  const draft = draftIdOf(job);
  return draft === undefined || onlyReads(job) ? null : readFate(runtime, draft);
}

export function readFate(runtime: Runtime, draft: string): Fate {
  return toFate(runtime, readDraft(runtime, draft));
}

/** The drafts on which the owner has yet to decide, oldest first. */
export function waitingDrafts(runtime: Runtime): Fate[] {
  return openDrafts(runtime)
    .map((row) => toFate(runtime, row))
    .filter(({ waits }) => waits)
    .sort((a, b) => a.since - b.since);
}

/** Refuses a follow-up to a draft whose copy is gone. Call it in the transaction that stores the follow-up. */
export function checkDraftOpen(runtime: Runtime, draft: string): void {
  const { closed } = readDraft(runtime, draft);
  if (!closed) return;
  const message = `That draft ${CLOSINGS[closed]}, so it takes no follow-up.`;
  throw new BridgeError('conflict', message, 'Start a new job. It begins from the workspace as it is now.');
}

export function toFate(runtime: Runtime, row: DraftRow): Fate {
  const jobs = jobsOfDraft(runtime, row.id);
  const latest = jobs.find((job) => hasDiff(runtime, job))?.id ?? null;
  const open = row.closed === null;
  const state = open ? stateWhileOpen(runtime, row, jobs, latest) : stateOnceClosed(row);
  const { reason, branch, commit } = row;
  return {
    draft: row.id,
    state,
    message: describe(row, state, jobs, latest),
    open,
    waits: open && ['waiting', 'partly_applied', 'apply_unfinished'].includes(state),
    latest,
    reason,
    branch,
    commit,
    since: Math.max(row.updated ?? 0, ...jobs.map((job) => job.finished ?? job.created)),
  };
}

function stateWhileOpen(
  runtime: Runtime,
  { taken, takenJob }: DraftRow,
  jobs: Job[],
  latest: string | null,
): Fate['state'] {
  if (taken === 'unfinished') return 'apply_unfinished';
  if (jobs.some(isLive)) return 'working';
  // The follow-up that kept it open has ended without a diff.
  if (taken === 'whole' && takenJob === latest) return 'applied';
  if (taken === 'whole' || taken === 'part') return 'partly_applied';
  return offersChanges(runtime, latest) ? 'waiting' : 'no_changes';
}

function stateOnceClosed({ closed, taken }: DraftRow): Fate['state'] {
  if (taken === 'unfinished') return 'apply_unfinished';
  if (taken === 'part') return 'partly_applied';
  if (taken === 'whole') return closed === 'applied' ? 'applied' : 'partly_applied';
  if (closed === 'applied') return 'undone';
  if (closed === 'discarded') return 'discarded';
  return closed === 'unused' ? 'no_changes' : 'expired';
}

function describe(row: DraftRow, state: Fate['state'], jobs: Job[], latest: string | null): string {
  const last = jobs.find(({ started }) => started !== null);
  const unrecorded = last !== undefined && !onlyReads(last) && !last.outcome?.pruned && last.id !== latest;
  const warning = row.closed === null ? `${UNRECORDED} ${RECORD_AGAIN}` : UNRECORDED;
  if (unrecorded && state === 'no_changes') return warning;
  return [FATES[state], remarkOn(row, state), unrecorded && state === 'waiting' && warning].filter(Boolean).join(' ');
}

function remarkOn({ closed, branch }: DraftRow, state: Fate['state']): string | undefined {
  if (state === 'applied' && branch !== null) return `It is on the branch ${branch}.`;
  if (state !== 'partly_applied') return undefined;
  if (closed === 'applied') return 'The rest was taken back.';
  return `The rest ${closed ? CLOSINGS[closed] : 'waits'}.`;
}

function onlyReads(job: Job): boolean {
  return dig(job.spec, 'mode') === 'read';
}

function hasDiff({ home }: Runtime, job: Job): boolean {
  return !isLive(job) && !onlyReads(job) && existsSync(join(recordFolder(home, job.id), 'report'));
}

export function offersChanges({ home }: Runtime, job: string | null): boolean {
  if (job === null) return false;
  const { files, files_truncated } = readSummary(home, job);
  return files_truncated || files.some((file) => !file.protected);
}
