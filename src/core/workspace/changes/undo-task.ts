import { existsSync } from 'node:fs';
import { BridgeError } from '../../base/errors.js';
import type { Home } from '../../base/home.js';
import type { Change, Gap } from './compare.js';
import { type Recorded, type State, sameState, unlessOutOfReach } from './entry.js';
import { findPart, undoMarker } from './layout.js';
import { LiveTree } from './live.js';
import { openSnapshot } from './manifest.js';
import { precedes, type RawPath } from './names.js';
import { verifyNotRedirected } from './record.js';
import { readComparison } from './report.js';

export type Direction = 'undo' | 'redo';

/** The change of one path from one recorded state to the other. An absent state means that the path does not exist. */
export type Move = {
  path: RawPath;
  from?: Recorded;
  to?: Recorded;
  /** The snapshot that holds the content of `to`. */
  source: string;
  /** The other end of a rename. The two are made together or not at all, or a file would be lost. */
  partner?: RawPath;
};

export type UndoTask = {
  tree: LiveTree;
  /** In the order of a walk. */
  moves: Move[];
  /** An earlier run, in either direction, stopped part way. */
  resuming: boolean;
  /** A file is written under this name beside its place, then renamed. */
  draftName: string;
  /** Paths that the job touched, or may have, but that an undo cannot restore. */
  untouchable: { path: RawPath; reason: 'moved_in' | 'not_covered' | 'displaced' | 'unchecked' }[];
};

export function loadTask(home: Home, id: string, direction: Direction): UndoTask {
  const comparison = readComparison(home, id);
  const { workspace, folder: before } = openSnapshot(findPart(home, id, 'before'));
  verifyNotRedirected(workspace);
  if (!existsSync(workspace)) {
    const message = `The workspace ${workspace} is gone.`;
    throw new BridgeError('unavailable', message, 'Put it back, or create it as an empty folder, then try again.');
  }
  const tree = new LiveTree(workspace);
  const after = findPart(home, id, 'after');
  const { moves, untouchable } = listWayBack(comparison, tree, { before, after }, `.moved-by-${id.slice(0, 14)}`);
  const reverse = (move: Move): Move => ({ ...move, from: move.to, to: move.from, source: after });
  return {
    tree,
    moves: direction === 'undo' ? moves : moves.map(reverse),
    resuming: existsSync(undoMarker(home, id)),
    draftName: `.bridge-undo-${id}`,
    untouchable: direction === 'undo' ? untouchable : [],
  };
}

function listWayBack(
  { changes, gaps }: { changes: Change[]; gaps: Gap[] },
  tree: LiveTree,
  snapshots: { before: string; after: string },
  asideSuffix: string,
): Pick<UndoTask, 'moves' | 'untouchable'> {
  const moves = new Map<RawPath, Move>();
  const untouchable: UndoTask['untouchable'] = [];
  const source = snapshots.before;
  // Whatever now stands in a recorded file's place has no copy. It is never overwritten: the owner must move it away.
  const restoreIfVacant = (path: RawPath, to: Recorded): void => {
    const isVacant = (now: State): boolean => !now || sameState(now, to);
    if (unlessOutOfReach(() => isVacant(tree.state(path)), false)) moves.set(path, { path, to, source });
    else untouchable.push({ path, reason: 'displaced' });
  };
  for (const { path, before, after, movedIn, movedFrom } of changes) {
    if (!movedIn) moves.set(path, { path, from: after, to: before, source });
    else if (after?.content && (movedFrom || before)) {
      // A file that was moved in may be the only copy. It goes back where it came from, or else is renamed out of the way.
      const place = movedFrom && !moves.has(movedFrom) ? movedFrom : path + asideSuffix;
      moves.set(path, { path, from: after, to: before, source, partner: place });
      moves.set(place, { path: place, to: after, source: snapshots.after, partner: path });
    } else if (before?.content) restoreIfVacant(path, before);
    else untouchable.push({ path, reason: 'moved_in' });
  }
  for (const { path, change, same, displaced } of gaps) {
    if (displaced) restoreIfVacant(path, displaced);
    else if (!same && !moves.has(path)) untouchable.push({ path, reason: change ? 'not_covered' : 'unchecked' });
  }
  return { moves: [...moves.values()].sort((a, b) => (precedes(a.path, b.path) ? -1 : 1)), untouchable };
}

export function isFolder(state: State): boolean {
  return state?.type === 'directory';
}

/** Whether what is at the path must be deleted first. Otherwise a rename can replace it in one step. */
export function mustRemove(now: State, { to }: Move): boolean {
  return now !== undefined && (!to || isFolder(now) !== isFolder(to));
}

/**
 * Whether `now` can be replaced without loss, which it can if it is one of the move's two recorded states. An undo that
 * is `midway` may also have left a folder with temporary permissions, or nothing where a file becomes a folder.
 */
export function isExpected(now: State, { from, to }: Move, midway: boolean): boolean {
  if (sameState(now, from) || sameState(now, to)) return true;
  if (!midway) return false;
  return now ? isFolder(now) && (isFolder(from) || isFolder(to)) : isFolder(from) !== isFolder(to);
}
