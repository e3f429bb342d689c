import {
  chmodSync,
  closeSync,
  fchmodSync,
  fsyncSync,
  lchownSync,
  mkdirSync,
  openSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { attempt } from '../../base/attempt.js';
import { BridgeError } from '../../base/errors.js';
import { oneLine } from '../../base/text/terminal.js';
import { type Recorded, type State, sameState } from './entry.js';
import { childOf, parentOf, type RawPath, toText } from './names.js';
import { readStored } from './packs.js';
import { isExpected, isFolder, type Move, mustRemove, type UndoTask } from './undo-task.js';

const OWNER_ACCESS = 0o700;

/**
 * Makes the moves of a plan without conflicts. Each path is looked at again just before it is touched, and each write
 * is one atomic step, so a run that stops anywhere can simply be run again. `task` is the chosen part of `whole`.
 */
export function writeMoves(task: UndoTask, whole: UndoTask): void {
  const innerFirst = task.moves.toReversed();
  const folders = task.moves.filter(({ from, to }) => isFolder(from) || isFolder(to));
  for (const move of folders) openUp(task, move);
  // The run that stopped may have been writing a file that this one leaves out.
  if (task.resuming) removeDrafts(whole);
  for (const move of innerFirst) clear(task, move);
  for (const move of task.moves) put(task, move);
  for (const move of folders.toReversed()) settle(task, move);
}

function openUp(task: UndoTask, move: Move): void {
  const now = recheck(task, move);
  if (now && isFolder(now)) chmodSync(task.tree.locate(move.path), now.mode | OWNER_ACCESS);
}

function removeDrafts({ moves, tree, draftName }: UndoTask): void {
  for (const draft of new Set(moves.map(({ path }) => childOf(parentOf(path), draftName)))) {
    // A folder that is left out may be closed to us.
    attempt(() => tree.brokenParent(draft) === undefined && rmSync(tree.locate(draft), { force: true }));
  }
}

function clear(task: UndoTask, move: Move): void {
  const { tree } = task;
  if (move.to && isFolder(move.from) === isFolder(move.to)) return;
  const now = recheck(task, move);
  if (!mustRemove(now, move)) return;
  if (!isFolder(now)) unlinkSync(tree.locate(move.path));
  else if (tree.children(move.path).length === 0) rmdirSync(tree.locate(move.path));
}

function put(task: UndoTask, move: Move): void {
  const { path, to } = move;
  if (!to) return;
  const now = recheck(task, move);
  if (sameState(now, to) || (isFolder(now) && isFolder(to))) return;
  if (mustRemove(now, move) || task.tree.brokenParent(path) !== undefined) throw changedMidway(path);
  if (to.type === 'directory') {
    mkdirSync(task.tree.locate(path), OWNER_ACCESS);
    restoreOwner(task.tree.locate(path), to);
  } else {
    // A rename never writes through a symlink or a hard link, as opening the path would.
    const draft = task.tree.locate(childOf(parentOf(path), task.draftName));
    writeDraft(draft, to, to.content ? readStored(move.source, to.content) : []);
    // Waiting for the disk can take long enough for the owner to save the file.
    if (!sameState(task.tree.state(path), now)) {
      rmSync(draft);
      throw changedMidway(path);
    }
    renameSync(draft, task.tree.locate(path));
  }
}

function writeDraft(draft: Buffer, entry: Recorded, pieces: Iterable<Buffer>): void {
  if (entry.type === 'symlink') {
    symlinkSync(Buffer.concat(Array.from(pieces, (bytes) => Buffer.from(bytes))), draft);
    restoreOwner(draft, entry);
    return;
  }
  const fd = openSync(draft, 'wx', 0o600);
  try {
    for (const bytes of pieces) writeFileSync(fd, bytes);
    restoreOwner(draft, entry);
    fchmodSync(fd, entry.mode);
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** Restores the owner and group, which the permissions depend on. If we may not set them, the path stays ours. */
function restoreOwner(file: Buffer, { uid, gid }: Recorded): void {
  attempt(() => lchownSync(file, process.getuid?.() === 0 ? uid : -1, gid));
}

/** Gives a folder its recorded permissions, also if it was to be deleted but had to stay. */
function settle(task: UndoTask, move: Move): void {
  const wanted = move.to ?? move.from;
  if (wanted && isFolder(recheck(task, move))) chmodSync(task.tree.locate(move.path), wanted.mode);
}

function recheck({ tree }: UndoTask, move: Move): State {
  const now = tree.state(move.path);
  if (!isExpected(now, move, true)) throw changedMidway(move.path);
  return now;
}

function changedMidway(path: RawPath): BridgeError {
  const message = `${oneLine(toText(path))} changed while files were being restored, so the work stopped part way.`;
  return new BridgeError('conflict', message, 'Run the same command again to see what is left.');
}
