import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { BridgeError, toBridgeError } from '../../base/errors.js';
import { type Home, stateFolder } from '../../base/home.js';
import { exclusively } from '../../os/lock.js';
import { type ChangeKind, involvesFile, kindOf } from '../changes/compare.js';
import { isUnreadable, sameState } from '../changes/entry.js';
import { findPart } from '../changes/layout.js';
import { LiveTree } from '../changes/live.js';
import { precedes, type RawPath, toText } from '../changes/names.js';
import { verifyNotRedirected } from '../changes/record.js';
import { readComparison } from '../changes/report.js';
import { applyUndo } from '../changes/undo.js';
import { assess } from '../changes/undo-plan.js';
import type { Protection } from '../protection.js';
import { carryOut, findUnfinished, listReverts, rewinder, toChange, type Write } from './applied.js';
import { chooseChanges, chooseExactly, compileOffLimits } from './choice.js';
import { writeCommit } from './commit.js';
import { type CommitPlan, type CommitRequest, type Edit, planCommit } from './commit-plan.js';
import { type Conflict, refuseConflicts } from './conflicts.js';
import { type Review, readReview } from './layout.js';
import { mergeVersions } from './merge.js';
import { live, stored } from './version.js';

export type ApplyRequest = {
  /** As it is now: a path that was protected since the job ended is left out too. */
  protection: Protection;
  /** Files and folders, absolute or relative to the workspace. None means the whole draft. */
  paths?: string[];
  /** `paths` are raw paths from the record. Each stands for that one change, and for nothing below it or spelt like it. */
  exact?: boolean;
  commit?: CommitRequest;
  /** Asked of each absolute path. A path that it refuses is a conflict. */
  mayWrite?: (path: string) => boolean;
  /** Runs under the undo lock, before any file of the workspace is written. It can refuse by throwing. */
  beforeWriting?: () => void;
};

export type ApplyPlan = {
  workspace: string;
  /** Files and links. `merged` says that the result also holds changes of the owner's. */
  steps: { path: string; change: ChangeKind; merged: boolean }[];
  /** While there is one, nothing is changed. */
  conflicts: Conflict[];
  /** Protected paths that the job changed, which are never written. */
  withheld: string[];
  /** For a branch: files whose uncommitted state goes into a commit before the draft's, from the repository's top. */
  carried: string[];
  /** How many changed files and links were not chosen. */
  left: number;
  /** An earlier apply stopped part way, and is finished first. */
  resuming: boolean;
};

type Prepared = { plan: ApplyPlan; writes: Write[]; commit?: CommitPlan };

/** What `applyDraft` would do now. It changes nothing. */
export function planApply(home: Home, job: string, request: ApplyRequest): Promise<ApplyPlan> {
  return withScratch(home, async (scratch) => (await prepare(home, job, request, scratch)).plan);
}

/**
 * Merges what was recorded for `job` into its workspace. Returns the plan that it carried out, and any commit.
 */
export function applyDraft(home: Home, job: string, request: ApplyRequest): Promise<ApplyPlan & { commit?: string }> {
  return withScratch(home, async (scratch) => {
    const { draft, workspace } = readReview(home, job);
    const unfinished = request.commit?.branch === undefined ? findUnfinished(home, draft) : undefined;
    if (unfinished) {
      refuseConflicts(findReadOnly(workspace, readComparison(home, unfinished).changes, request));
      // A file that the owner has edited since is skipped here, and merged anew below.
      await applyUndo(home, unfinished, 'redo', { skipConflicts: true }, request.beforeWriting);
    }
    const { plan, writes, commit } = await prepare(home, job, request, scratch);
    refuseConflicts(plan.conflicts);
    if (writes.length > 0) await carryOut(home, job, new LiveTree(workspace), writes, scratch, request.beforeWriting);
    return { ...plan, resuming: unfinished !== undefined, commit: commit && (await writeCommit(commit, scratch)) };
  });
}

/** One lock serves the whole home, since one workspace may lie in another, or share its repository. */
async function withScratch<T>(home: Home, work: (scratch: string) => Promise<T>): Promise<T> {
  try {
    return await exclusively(home, 'apply', async () => {
      // This also clears what a killed apply left.
      const clear = (): void => rmSync(join(home.state, 'applying'), { recursive: true, force: true });
      clear();
      return work(stateFolder(home, 'applying')).finally(clear);
    });
  } catch (error) {
    throw toBridgeError(error);
  }
}

async function prepare(home: Home, job: string, request: ApplyRequest, scratch: string): Promise<Prepared> {
  const review = readReview(home, job);
  const { workspace } = review;
  verifyNotRedirected(workspace);
  if (!existsSync(workspace))
    throw new BridgeError('unavailable', `The workspace ${workspace} is gone.`, 'Put it back.');
  const { changes, gaps } = readComparison(home, job);
  const isOffLimits = compileOffLimits(workspace, request.protection);
  for (const change of changes) change.protected ||= isOffLimits(change);
  const report = findPart(home, job, 'report');
  const { paths = [], exact } = request;
  const chosen = exact ? chooseExactly(changes, paths) : chooseChanges({ changes, gaps }, workspace, paths);
  const edits = chosen.map(
    ({ path, before, after }): Edit => ({ path, base: stored(report, before), draft: stored(report, after) }),
  );

  const onBranch = request.commit?.branch !== undefined;
  const asDrafted = edits.map(({ path, base, draft }): Write => ({ path, from: base, to: draft, merged: false }));
  const reverts = onBranch || paths.length > 0 ? [] : await listReverts(home, review.draft, changes, scratch);
  edits.push(...reverts.filter(({ change }) => !isOffLimits(change)));
  edits.sort((a, b) => (precedes(a.path, b.path) ? -1 : 1));
  const { writes, conflicts: clashes } = onBranch
    ? { writes: [], conflicts: [] }
    : await planWrites(home, review, edits, scratch);
  const commit = request.commit && (await planCommit(review, edits, request.commit, scratch));
  const conflicts = [...findReadOnly(workspace, edits, request), ...clashes];
  const clashing = new Set(conflicts.map(({ path }) => path));
  const offered = changes.filter((change) => !change.protected && involvesFile(change));
  const plan: ApplyPlan = {
    workspace,
    steps: (onBranch ? asDrafted : writes)
      .filter(isOfFile)
      .map(({ path, from, to, merged }) => ({ path: toText(path), change: kindOf(from, to), merged })),
    conflicts: [...conflicts, ...(commit?.conflicts ?? []).filter(({ path }) => !clashing.has(path))],
    withheld: changes.filter((change) => change.protected).map(({ path }) => toText(path)),
    carried: [...(commit?.carried.keys() ?? [])].map(toText),
    left: offered.length - asDrafted.filter(isOfFile).length,
    resuming: !onBranch && findUnfinished(home, review.draft) !== undefined,
  };
  return { plan, writes, commit };
}

function findReadOnly(workspace: string, edits: { path: RawPath }[], { mayWrite }: ApplyRequest): Conflict[] {
  return edits
    .map(({ path }): Conflict => ({ path: toText(path), reason: 'read_only' }))
    .filter(({ path }) => mayWrite?.(join(workspace, path)) === false);
}

function isOfFile({ from, to }: Write): boolean {
  return Boolean(from?.content || to?.content);
}

async function planWrites(
  home: Home,
  review: Review,
  edits: Edit[],
  scratch: string,
): Promise<{ writes: Write[]; conflicts: Conflict[] }> {
  const tree = new LiveTree(review.workspace);
  const rewind = rewinder(home, review.draft, scratch);
  const writes: Write[] = [];
  const conflicts: Conflict[] = [];
  for (const { path, base, draft } of edits) {
    try {
      const from = live(tree, path);
      const owner = await rewind(path, from);
      const to = await mergeVersions({ base, owner, draft }, scratch);
      if (to === 'conflict') conflicts.push({ path, reason: 'changed_both' });
      else if (!sameState(from, to)) writes.push({ path, from, to, merged: !sameState(owner, base) });
    } catch (error) {
      if (!isUnreadable(error)) throw error;
      conflicts.push({ path, reason: 'no_permission' });
    }
  }
  // Undo's own checks find what stands in the way: a link for a parent, a closed folder, or one with other files in it.
  const moves = writes
    .map((write) => toChange(tree, write))
    .map(({ path, before, after }) => ({ path, from: before, to: after, source: '' }));
  const found = assess({ tree, moves, resuming: false, draftName: '', untouchable: [] });
  const kept = new Set(found.kept.map(({ path }) => path));
  return {
    writes: writes.filter(({ path }) => !kept.has(path)),
    conflicts: [...conflicts, ...found.conflicts].map(({ path, reason }) => ({ path: toText(path), reason })),
  };
}
