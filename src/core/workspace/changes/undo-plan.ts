import { isUnreadable, type State, sameState } from './entry.js';
import { childOf, parentOf, type RawPath } from './names.js';
import { isExpected, isFolder, type Move, mustRemove, type UndoTask } from './undo-task.js';

export type UndoStep = {
  path: string;
  action: 'create' | 'restore' | 'delete';
  type: 'file' | 'symlink' | 'directory';
};

export const CONFLICT_REASONS = {
  changed_since: 'has changed since',
  parent_replaced: 'is below a folder that is gone, or is now a file or a symlink',
  holds_other_files: 'is a folder that holds files which are not on record',
  no_permission: 'cannot be read or replaced with your permissions',
} as const;

export const KEPT_REASONS = {
  ...CONFLICT_REASONS,
  moved_in: 'was moved here from a place that is not on record, and may be the only copy',
  not_covered: 'was touched while the job ran, but is not on record',
  displaced: 'took the place of a recorded file; move it away and undo again to get that file back',
  unchecked: 'is not on record, and was not checked for changes',
} as const;

export type UndoPlan = {
  workspace: string;
  /** Empty when there is nothing, or nothing more, to do. */
  steps: UndoStep[];
  /** If there is any conflict, nothing is changed. */
  conflicts: { path: string; reason: keyof typeof CONFLICT_REASONS }[];
  /** Paths that are left as they are, while the rest goes ahead. */
  kept: { path: string; reason: keyof typeof KEPT_REASONS }[];
  /** How many of `kept` are conflicts that were skipped. */
  skipped: number;
  /** How many paths were not chosen, and have yet to be put back. */
  left: number;
  /** How many of the paths that were left or skipped are still as the job left them or, in a redo, still undone. */
  unmoved: number;
  /** Even after these steps, some of the job's changes may remain. */
  partial: boolean;
  resuming: boolean;
};

/** What a list of moves would do. Unlike in `UndoPlan`, the paths are raw, so that they match those of the moves. */
export type Assessment = Pick<UndoPlan, 'steps' | 'conflicts' | 'kept'>;

type Pending = Map<RawPath, Move & { now: State }>;

export function assess(task: UndoTask): Assessment {
  const plan: Assessment = { steps: [], conflicts: [], kept: [...task.untouchable] };
  const pending = findPending(task, plan);
  spareOccupiedFolders(task, pending, plan);
  const movedFolders = new Set(
    task.moves.filter(({ from, to }) => isFolder(from) || isFolder(to)).map(({ path }) => path),
  );
  for (const { path, now, from, to } of pending.values()) {
    const reason = findObstacle(task, path, pending, movedFolders);
    const type = (to ?? from)?.type ?? 'file';
    if (reason) plan.conflicts.push({ path, reason });
    else plan.steps.push({ path, action: actionFor(now, to), type });
  }
  return plan;
}

/** The moves still to make. A path that is already as it should be needs none, which is how an undo resumes. */
function findPending({ moves, tree, resuming }: UndoTask, plan: Assessment): Pending {
  const pending: Pending = new Map();
  for (const move of moves) {
    try {
      const now = tree.state(move.path);
      if (!isExpected(now, move, resuming)) plan.conflicts.push({ path: move.path, reason: 'changed_since' });
      else if (!sameState(now, move.to)) pending.set(move.path, { ...move, now });
    } catch (error) {
      if (!isUnreadable(error)) throw error;
      plan.conflicts.push({ path: move.path, reason: 'no_permission' });
    }
  }
  return pending;
}

/** A folder is deleted only if the undo itself empties it. Inner folders are decided first. */
function spareOccupiedFolders({ tree, draftName }: UndoTask, pending: Pending, plan: Assessment): void {
  for (const move of [...pending.values()].reverse()) {
    if (!isFolder(move.now) || !mustRemove(move.now, move)) continue;
    const leaves = (child: RawPath): boolean => pending.has(child) || child === childOf(move.path, draftName);
    if (tree.children(move.path).every(leaves)) continue;
    pending.delete(move.path);
    (move.to ? plan.conflicts : plan.kept).push({ path: move.path, reason: 'holds_other_files' });
  }
}

function findObstacle(
  { tree }: UndoTask,
  path: RawPath,
  pending: Pending,
  movedFolders: Set<RawPath>,
): 'parent_replaced' | 'no_permission' | undefined {
  const parent = parentOf(path);
  if (isFolder(pending.get(parent)?.to)) return undefined;
  if (tree.brokenParent(path) !== undefined) return 'parent_replaced';
  // A folder that the undo itself restores is made writable meanwhile. Any other must be writable already.
  return movedFolders.has(parent) || tree.isWritable(parent) ? undefined : 'no_permission';
}

function actionFor(now: State, to: State): UndoStep['action'] {
  if (!to) return 'delete';
  return now ? 'restore' : 'create';
}
