import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, sep } from 'node:path';
import { attempt } from './attempt.js';
import { isPlainAscii } from './text/plain-ascii.js';

const MAX_PATH_CHARS = 4096;

/** Whether `path` is `root` or lies below it. Both must be absolute and normalised. */
export function isWithin(root: string, path: string): boolean {
  return path === root || path.startsWith(root.endsWith(sep) ? root : root + sep);
}

/** Resolves the symlinks in as much of an absolute path as exists. */
export function realPath(path: string): string {
  const real = attempt(() => realpathSync.native(path));
  return real ?? (path === dirname(path) ? path : join(realPath(dirname(path)), basename(path)));
}

/**
 * Respells an absolute path the way the disk stores it. An é may be stored as one code point or as two, and a client
 * cannot see which. A name that exists as given is kept. Check permissions on the result, since that is what is opened.
 */
export function asStored(path: string): string {
  if (isPlainAscii(path) || path.length > MAX_PATH_CHARS || existsSync(path)) return path;
  const [folder, name] = [asStored(dirname(path)), basename(path)];
  const names = attempt(() => readdirSync(folder)) ?? [];
  const twins = names.filter((other) => other.normalize() === name.normalize());
  return join(folder, twins.includes(name) ? name : (twins[0] ?? name));
}

/** Whether a real path is the user's home directory, or a folder above it. */
export function holdsUserHome(path: string): boolean {
  return isWithin(path, realPath(homedir()));
}
