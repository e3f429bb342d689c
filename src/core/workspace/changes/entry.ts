import type { Stats } from 'node:fs';
import { systemCode } from '../../base/errors.js';
import type { RawPath } from './names.js';

export type SkipReason = 'ignored' | 'repository' | 'too_large' | 'unreadable' | 'special';

/** Where the bytes of a file, or a symlink's target, are kept. */
export type Content = { hash: string; pack: string; offset: number; size: number };

/** `stamp` differs after any write, even one that restores the size and mtime: no program can set a ctime. */
type Seen = { path: RawPath; stamp: string };

export type Recorded = Seen & {
  type: 'file' | 'symlink' | 'directory';
  mode: number;
  uid: number;
  gid: number;
  inode: number;
  bornMs: number;
  /** The file changed just before it was read. A second write in the same clock tick would leave the same stamp. */
  racy?: true;
  content?: Content;
};

/**
 * A path that exists, but of which no copy is kept. A folder's `stamp` sums up everything below it, and `written` names
 * the first few files there that the job wrote.
 */
export type Skipped = Seen & { type: 'skipped'; reason: SkipReason; written?: RawPath[] };

/** The stamp of a skipped path whose contents could not be checked. */
export const NOT_CHECKED = '';

/** One line of a snapshot. A path without a line did not exist, unless it lies in a skipped folder. */
export type Entry = Recorded | Skipped;

/** What undo restores and compares. Undefined stands for an absent path. */
export type State = { type: Recorded['type'] | 'special'; mode: number; content?: { hash: string } } | undefined;

export function sameState(a: State, b: State): boolean {
  return a?.type === b?.type && a?.mode === b?.mode && a?.content?.hash === b?.content?.hash;
}

export function typeOf(stats: Stats): Recorded['type'] | 'special' {
  if (stats.isFile()) return 'file';
  if (stats.isDirectory()) return 'directory';
  return stats.isSymbolicLink() ? 'symlink' : 'special';
}

export function modeOf(stats: Stats): number {
  return stats.mode & 0o7777;
}

/** A folder gets no stamp, since its times do not change when something deep inside it does. */
export function stampOf(stats: Stats): string {
  return stats.isDirectory() ? '' : `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
}

/** Recognises a file after a rename, which changes only the ctime in its stamp. */
export function identityOf({ stamp }: Seen): string {
  return stamp.replace(/ \S+$/, '');
}

export function isGone(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR'].includes(systemCode(error) ?? '');
}

export function isUnreadable(error: unknown): boolean {
  return ['EACCES', 'EPERM', 'ENAMETOOLONG', 'ELOOP', 'EISDIR'].includes(systemCode(error) ?? '');
}

export function unlessOutOfReach<T>(read: () => T, otherwise: T): T {
  try {
    return read();
  } catch (error) {
    if (isGone(error) || isUnreadable(error)) return otherwise;
    throw error;
  }
}
