import { accessSync, constants, lstatSync, readdirSync, type Stats } from 'node:fs';
import { BridgeError, systemCode } from '../../errors.js';
import { MIB } from '../../files/sizes.js';
import { type Entry, type Recorded, type SkipReason, typeOf } from './entry.js';
import type { Ignores } from './ignores.js';
import { MAX_FILE_BYTES, MAX_PATHS, MAX_TOTAL_BYTES } from './limits.js';
import { childOf, onDisk, type RawPath } from './names.js';

export type Found =
  | { path: RawPath; stats: Stats; type: Recorded['type'] }
  | { path: RawPath; stats?: Stats; type: 'skipped'; reason: SkipReason };

export type Walk = {
  workspace: string;
  ignores: Ignores;
  /**
   * Given after a job: what a path was before it. A path stays recorded or skipped as it was then, whatever has
   * become of its size and of the ignore rules, so that neither can pass for an addition or a deletion.
   */
  before?: (path: RawPath) => Entry | undefined;
};

/** Yields everything in the workspace, sorted by name, a folder before its content. It follows no symlink. */
export function* walkWorkspace(walk: Walk): Generator<Found> {
  // A job must be able to add to a workspace that was just within the limits.
  const room = walk.before ? 2 : 1;
  let paths = 0;
  let bytes = 0;
  for (const found of walkFolder(walk, '', list(onDisk(walk.workspace, '')), false)) {
    if (found.type !== 'skipped') paths++;
    if (found.type === 'file') bytes += found.stats.size;
    if (paths > MAX_PATHS * room) throw tooMuch(`${(MAX_PATHS * room).toLocaleString('en')} files and folders`);
    if (bytes > MAX_TOTAL_BYTES * room) throw tooMuch(`${(MAX_TOTAL_BYTES * room) / MIB / 1024} GiB of files`);
    yield found;
  }
}

function* walkFolder(walk: Walk, folder: RawPath, names: RawPath[], inIgnored: boolean): Generator<Found> {
  for (const name of names) {
    const path = childOf(folder, name);
    const ignored = inIgnored || walk.ignores.matched.has(path);
    const { found, children } = examine(walk, path, ignored);
    if (found) yield found;
    if (children) yield* walkFolder(walk, path, children, ignored);
  }
}

function examine(walk: Walk, path: RawPath, ignored: boolean): { found?: Found; children?: RawPath[] } {
  const file = onDisk(walk.workspace, path);
  const before = walk.before?.(path);
  let stats: Stats | undefined;
  const skip = (reason: SkipReason): { found: Found } => ({ found: { path, stats, type: 'skipped', reason } });
  try {
    stats = lstatSync(file);
    const type = typeOf(stats);
    if (before?.type === 'skipped') return skip(before.reason);
    if (path === '.git' || path.endsWith('/.git')) return skip('repository');
    if (!before && ignored && !walk.ignores.tracked.has(path)) return skip('ignored');
    if (type === 'special') return skip('special');
    if (!before && type === 'file' && stats.size > MAX_FILE_BYTES) return skip('too_large');
    if (type !== 'directory') return { found: { path, stats, type } };
    const children = list(file);
    if (before?.type !== 'directory' && children.includes('.git')) return skip('repository');
    return { found: { path, stats, type }, children };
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

export function isGone(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR'].includes(systemCode(error) ?? '');
}

export function isUnreadable(error: unknown): boolean {
  return ['EACCES', 'EPERM', 'ENAMETOOLONG', 'ELOOP', 'EISDIR'].includes(systemCode(error) ?? '');
}

function tooMuch(limit: string): BridgeError {
  const message = `The workspace holds more than ${limit}, which is too much to record.`;
  return new BridgeError('limit_exceeded', message, 'Ignore large folders in .gitignore, or use a smaller workspace.');
}
