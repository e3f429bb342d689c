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
  /** Changed so shortly before it was read that another write could have left the same stamp. */
  racy?: true;
  content?: Content;
};

/**
 * Something is at this path, and no copy of it is kept. A folder's `stamp` stands for all that lies below it, and
 * `written` names the first files there that the job wrote.
 */
export type Skipped = Seen & { type: 'skipped'; reason: SkipReason; written?: RawPath[] };

/** The stamp of a skipped path that could not be looked through. */
export const NOT_CHECKED = '';

/** One line of a snapshot. A path with no line, and no skipped folder above it, is proven absent. */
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

/** A folder's times say little about what is deep inside it, so they are left out. */
export function stampOf(stats: Stats): string {
  return stats.isDirectory() ? '' : `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
}

/** What a rename leaves as it was: a file's stamp without its ctime. */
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
