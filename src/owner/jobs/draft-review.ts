// What the owner should know of a draft beside its diff. This is also the shape that `--json` prints.
import type { DraftJob } from '../../core/agents/drafts/job.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { formatCount, formatTime } from '../../core/base/text/units.js';
import { type Fate, fateOf, waitingDrafts } from '../../core/jobs/fate.js';
import type { Job, Warning } from '../../core/jobs/job.js';
import { changesOf, changeWarnings } from '../../core/jobs/job-changes.js';
import { readJob } from '../../core/jobs/queries.js';
import { sweep } from '../../core/jobs/supervisors.js';
import { toText } from '../../core/workspace/changes/names.js';
import { readComparison } from '../../core/workspace/changes/report.js';
import { listApplies } from '../../core/workspace/drafts/applied.js';
import { type Review, readReview } from '../../core/workspace/drafts/layout.js';
import { NOTE_KINDS } from '../../core/workspace/drafts/notes.js';
import { laterJobs } from './draft-apply.js';
import { expireDrafts, expiryOf } from './draft-close.js';
import { shortId } from './ids.js';
import type { PathLine } from './wording.js';

export type DraftReview = Omit<Fate, 'draft' | 'since'> & {
  id: string;
  expires: number | null;
  notes: Review['notes'];
  not_applied: Review['notApplied'];
};

const NOT_APPLIED: Record<Review['notApplied'][number]['reason'], string> = {
  ignored: 'git ignores it',
  protected: 'it is protected',
  repository: "it is git's own data",
  too_large: 'it is too large',
  unreadable: 'it cannot be read',
  special: 'it is no file, folder or link',
};

/** Null for a job that is no draft, or that only reads. */
export function reviewOf(bridge: Bridge, job: Job): DraftReview | null {
  const fate = fateOf(bridge, job);
  if (!fate) return null;
  const { draft, since: _since, ...facts } = fate;
  const review = changesOf(bridge, job) && readReview(bridge.home, job.id);
  const expires = expiryOf(bridge, fate);
  return { id: draft, ...facts, expires, notes: review?.notes ?? [], not_applied: review?.notApplied ?? [] };
}

/** For each draft that waits for the owner, its newest job that has a diff. Oldest first. */
export async function waitingDraftJobs(bridge: Bridge): Promise<DraftJob[]> {
  sweep(bridge);
  await expireDrafts(bridge);
  return waitingDrafts(bridge).map(({ draft, latest }) => readJob<DraftJob>(bridge, latest ?? draft));
}

export function describeFate({ message, reason, commit, expires }: DraftReview): Record<string, string | null> {
  return { review: message, reason, commit, expires: expires === null ? null : formatTime(expires) };
}

/** The `jobs` commands that the owner is likely to want now. */
export function nextForDraft({ state, waits, branch }: DraftReview): ('apply' | 'discard' | 'undo')[] {
  if (state === 'apply_unfinished') return ['apply', 'undo'];
  if (waits || state === 'undone') return ['apply', 'discard'];
  return (state === 'applied' || state === 'partly_applied') && branch === null ? ['undo'] : [];
}

export function draftWarnings(bridge: Bridge, job: DraftJob): Warning[] {
  const [later] = job.spec.mode === 'draft' ? laterJobs(bridge, job) : [];
  const cutOff = job.spec.mode === 'draft' && job.state !== 'completed' && changesOf(bridge, job);
  const dropped = listDropped(bridge, job);
  const warnings = {
    unfinished_work:
      cutOff && `The job did not complete (${job.state.replace('_', ' ')}), so its work may be half done.`,
    followed_up: later && `The follow-up ${shortId(later.id)} came after this job, and its work is not in this diff.`,
    takes_back:
      dropped.length > 0 &&
      `The draft no longer changes ${formatCount(dropped.length, 'path')} that you applied earlier, such as ${dropped[0]}. The diff does not show it, but a whole apply takes that back.`,
    patch_truncated:
      changesOf(bridge, job)?.patch_truncated &&
      `The whole patch is cut short, and an apply also writes what it leaves out. The owner's page shows every file, and so does \`bridge jobs diff ${shortId(job.id)} PATH\`.`,
  };
  return [
    ...Object.entries(warnings).flatMap(([code, message]) => (message ? { code, message } : [])),
    // The others speak of what undo cannot restore, and no such path of a draft reaches the workspace.
    ...changeWarnings(bridge, job).filter(({ code }) => code === 'changes_not_recorded'),
  ];
}

/** The paths that an earlier apply wrote, and that this job has returned to the draft's base. */
export function listDropped(bridge: Bridge, job: DraftJob): string[] {
  const fate = fateOf(bridge, job);
  if (!fate?.waits || fate.latest !== job.id) return [];
  const pathsIn = (record: string): string[] => readComparison(bridge.home, record).changes.map(({ path }) => path);
  const applied = new Set(listApplies(bridge.home, fate.draft).flatMap(pathsIn));
  if (applied.size > 0) for (const path of pathsIn(job.id)) applied.delete(path);
  return [...applied].map(toText);
}

/** The lists that go with a draft's diff, by heading. */
export function listReviewPaths({ notes, not_applied }: DraftReview): [string, PathLine[]][] {
  const lists: [string, PathLine[]][] = [
    [
      'Read these with care',
      notes.map(({ path, kind, detail }) => ({
        what: 'check',
        path,
        remark: NOTE_KINDS[kind] + (detail ? `: ${detail}` : ''),
      })),
    ],
    [
      'Changed in the copy, and never applied',
      not_applied.map(({ path, reason, written }) => ({
        what: 'omit',
        path,
        remark: NOT_APPLIED[reason] + (written?.length ? `; written there, at least: ${written.join(', ')}` : ''),
      })),
    ],
  ];
  return lists.filter(([, paths]) => paths.length > 0);
}
