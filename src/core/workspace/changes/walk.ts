import { accessSync, constants, lstatSync, readdirSync, type Stats } from 'node:fs';
import { BridgeError } from '../../base/errors.js';
import { MIB } from '../../base/text/sizes.js';
import { type Entry, isGone, isUnreadable, type Recorded, type SkipReason, typeOf } from './entry.js';
import { MAX_FILE_BYTES, MAX_PATHS, MAX_TOTAL_BYTES } from './limits.js';
import { childOf, onDisk, type RawPath } from './names.js';

export type Found =
  | { path: RawPath; stats: Stats; type: Recorded['type'] }
  | { path: RawPath; stats?: Stats; type: 'skipped'; reason: SkipReason };

export type Walk = {
  workspace: string;
  /** Paths that meet an ignore rule, and that git does not track. */
  ignored: Set<RawPath>;
  /** Nested repositories whose files are not to be recorded. */
  leftOut: Set<RawPath>;
  /**
   * Only for the walk after a job: a path's entry in the snapshot before it. A path stays recorded or skipped as it was
   * then, so that a change in its size or in the ignore rules does not look like an addition or a deletion.
   */
  before?: (path: RawPath) => Entry | undefined;
};

/** Yields everything in the workspace, sorted by name, a folder before its content. It follows no symlink. */
export function* walkWorkspace(walk: Walk): Generator<Found> {
  const total = { paths: 0, bytes: 0 };
  for (const found of walkFolder(walk, '', list(onDisk(walk.workspace, '')))) {
    if (found.type !== 'skipped') total.paths++;
    if (found.type === 'file') total.bytes += found.stats.size;
    verifyWithinLimits(total, walk.before !== undefined);
    yield found;
  }
}

export function verifyWithinLimits({ paths, bytes }: { paths: number; bytes: number }, afterJob: boolean): void {
  // A job must be able to add to a workspace that was just within the limits.
  const room = afterJob ? 2 : 1;
  if (paths > MAX_PATHS * room) throw tooMuch(`${(MAX_PATHS * room).toLocaleString('en')} files and folders`);
  if (bytes > MAX_TOTAL_BYTES * room) throw tooMuch(`${(MAX_TOTAL_BYTES * room) / MIB / 1024} GiB of files`);
}

function* walkFolder(walk: Walk, folder: RawPath, names: RawPath[]): Generator<Found> {
  for (const name of names) {
    const path = childOf(folder, name);
    const { found, children } = examine(walk, path);
    if (found) yield found;
    if (children) yield* walkFolder(walk, path, children);
  }
}

function examine(walk: Walk, path: RawPath): { found?: Found; children?: RawPath[] } {
  const file = onDisk(walk.workspace, path);
  const before = walk.before?.(path);
  let stats: Stats | undefined;
  const skip = (reason: SkipReason): { found: Found } => ({ found: { path, stats, type: 'skipped', reason } });
  try {
    stats = lstatSync(file);
    const type = typeOf(stats);
    if (before?.type === 'skipped') return skip(before.reason);
    if (path === '.git' || path.endsWith('/.git')) return skip('repository');
    if (!before && walk.ignored.has(path)) return skip('ignored');
    if (type === 'special') return skip('special');
    if (!before && type === 'file' && stats.size > MAX_FILE_BYTES) return skip('too_large');
    if (type !== 'directory') return { found: { path, stats, type } };
    if (walk.leftOut.has(path)) return skip('repository');
    return { found: { path, stats, type }, children: list(file) };
  } catch (error) {
    if (isGone(error)) return {};
    if (isUnreadable(error)) return skip('unreadable');
    throw error;
  }
}

function list(folder: Buffer): RawPath[] {
  accessSync(folder, constants.X_OK);
  return readdirSync(folder, 'latin1').sort();
}

function tooMuch(limit: string): BridgeError {
  const message = `The workspace holds more than ${limit}, which is too much to record.`;
  return new BridgeError('limit_exceeded', message, 'Ignore large folders in .gitignore, or use a smaller workspace.');
}
