import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';

const MAX_PATH_CHARS = 4096;

/** Whether `path` is `root` or lies below it. Both must be absolute and normalised. */
export function isWithin(root: string, path: string): boolean {
  return path === root || path.startsWith(root.endsWith(sep) ? root : root + sep);
}

/** Resolves the symlinks in as much of an absolute path as exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path === dirname(path) ? path : join(realPath(dirname(path)), basename(path));
  }
}

/**
 * An absolute path as its folders spell it. An é may be stored as one code point or as two, and a client
 * cannot see which. A name that exists as it is given stays. Judge the result, since that is what will be opened.
 */
export function asStored(path: string): string {
  if (/^[ -~]*$/.test(path) || path.length > MAX_PATH_CHARS || existsSync(path)) return path;
  const [folder, name] = [asStored(dirname(path)), basename(path)];
  const twins = namesIn(folder).filter((other) => other.normalize() === name.normalize());
  return join(folder, twins.includes(name) ? name : (twins[0] ?? name));
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** The first of `roots` that holds `path`, by the name as written or by its real one, and the way down from it. */
export function findRoot(roots: string[], path: string): { root: string; below: string } | undefined {
  for (const root of roots) {
    const spelling = [root, realPath(root)].find((candidate) => isWithin(candidate, path));
    if (spelling) return { root, below: relative(spelling, path) };
  }
  return undefined;
}
