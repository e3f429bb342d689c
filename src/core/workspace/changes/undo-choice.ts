// Narrows an undo to part of a job: the paths that the owner names, or all but those in conflict.
import { BridgeError } from '../../base/errors.js';
import { oneLine } from '../../base/text/terminal.js';
import { type State, sameState, unlessOutOfReach } from './entry.js';
import { NamedPaths } from './named-paths.js';
import { ancestorsOf, type RawPath, toText } from './names.js';
import { type Assessment, assess, type UndoPlan } from './undo-plan.js';
import { isFolder, type Move, type UndoTask } from './undo-task.js';

export type Choice = {
  /** Files and folders, absolute or relative to the workspace. None means the whole job. */
  paths?: string[];
  /** Leaves a path that is in conflict as it is, and goes ahead with the rest. */
  skipConflicts?: boolean;
};

/** Returns the part of the task that was chosen, and what it would do now. */
export function narrowTask(whole: UndoTask, { paths = [], skipConflicts }: Choice): { task: UndoTask; plan: UndoPlan } {
  let task = paths.length > 0 ? selectPaths(whole, paths) : whole;
  let found = assess(task);
  const skipped: Assessment['kept'] = [];
  // Skipping a folder can put what lies in it, or the folder around it, in conflict too.
  while (skipConflicts && found.conflicts.length > 0) {
    for (const conflict of found.conflicts) skipped.push(conflict);
    const blocked = new Set(found.conflicts.map(({ path }) => path));
    task = { ...task, moves: task.moves.filter((move) => !involves(move, blocked)) };
    found = assess(task);
  }
  const chosen = new Set(task.moves);
  const rest = whole.moves.filter((move) => !chosen.has(move));
  const isAt = (path: RawPath, state: State): boolean =>
    unlessOutOfReach(() => sameState(whole.tree.state(path), state), false);
  const inConflict = new Set(skipped.map(({ path }) => path));
  const left = rest.filter(({ path, to }) => !inConflict.has(path) && !isAt(path, to)).length;
  const plan: UndoPlan = {
    workspace: whole.tree.workspace,
    steps: found.steps.map(withTextPath),
    conflicts: found.conflicts.map(withTextPath),
    kept: [...skipped, ...found.kept].map(withTextPath),
    left,
    skipped: skipped.length,
    unmoved: rest.filter(({ path, from }) => isAt(path, from)).length,
    partial: left + skipped.length + found.kept.length + whole.untouchable.length > 0,
    resuming: whole.resuming,
  };
  return { task, plan };
}

function selectPaths(task: UndoTask, given: string[]): UndoTask {
  const asked = new NamedPaths(task.tree.workspace, given);
  const unmatched = asked.findUnmatched([...task.moves, ...task.untouchable].map(({ path }) => path));
  if (unmatched !== undefined) {
    const message = `Nothing was changed: the job has no recorded change at ${oneLine(unmatched)}.`;
    throw new BridgeError(
      'not_found',
      message,
      'Give paths as `bridge jobs show` lists them, from the workspace down.',
    );
  }
  const named = new Set(task.moves.map(({ path }) => path).filter((path) => asked.covers(path)));
  const untouchable = task.untouchable.filter(({ path }) => asked.covers(path));
  const wanted = new Set(task.moves.filter((move) => involves(move, named)));
  // A file can come back only with the folders that lead to it.
  const parents = new Set([...wanted].flatMap(({ path, to }) => (to ? ancestorsOf(path) : [])));
  const needed = new Set(
    task.moves.filter(({ path, from }) => parents.has(path) && !isFolder(from)).map(({ path }) => path),
  );
  return { ...task, moves: task.moves.filter((move) => wanted.has(move) || involves(move, needed)), untouchable };
}

function involves({ path, partner }: Move, paths: Set<RawPath>): boolean {
  return paths.has(path) || (partner !== undefined && paths.has(partner));
}

function withTextPath<T extends { path: RawPath }>(item: T): T {
  return { ...item, path: toText(item.path) };
}
