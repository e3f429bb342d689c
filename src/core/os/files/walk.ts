// Walks a tree without following any symlink. Each folder is held open while its entries are looked up through
// /proc/self/fd, so a name that is swapped meanwhile cannot lead out of the tree.

import { closeSync, constants, type Dirent, fstatSync, openSync, readdirSync, readSync, realpathSync } from 'node:fs';
import { attempt } from '../../base/attempt.js';
import { systemCode } from '../../base/errors.js';
import { MIB } from '../../base/text/sizes.js';

/** `path` goes through an open descriptor, so it is valid only until the walk yields the next file. */
export type FoundFile = { relative: string; path: string };

/** Whether a file or folder, given by its path below the start, is left out. */
export type Skips = (relative: string, isFolder: boolean) => boolean;

type Walk = { skips: Skips; descriptors: string };

export const MAX_TEXT_BYTES: number = 4 * MIB;

const MAX_DEPTH = 64;
const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = constants;

/** Yields the regular files below `folder`, in order of name. A folder that cannot be read is passed over. */
export function walkFiles(folder: string, skips: Skips): Generator<FoundFile> {
  // Resolving the link `self` once spares the kernel that step for each file.
  return walkFolder(`${folder}/.`, '', 0, { skips, descriptors: realpathSync.native('/proc/self/fd') });
}

function* walkFolder(path: string, prefix: string, depth: number, walk: Walk): Generator<FoundFile> {
  const { skips, descriptors } = walk;
  const descriptor = tryOpen(path, O_DIRECTORY);
  if (descriptor === undefined) return;
  try {
    const held = `${descriptors}/${descriptor}`;
    for (const entry of readdirSync(held, { withFileTypes: true }).sort(byName)) {
      const found = { relative: prefix + entry.name, path: `${held}/${entry.name}` };
      if (entry.isFile() && !skips(found.relative, false)) yield found;
      if (entry.isDirectory() && depth < MAX_DEPTH && !skips(found.relative, true)) {
        yield* walkFolder(found.path, `${found.relative}/`, depth + 1, walk);
      }
    }
  } finally {
    closeSync(descriptor);
  }
}

/** Undefined for a file that is unreadable, too large, or has a second hard link, whose name may be protected. */
export function readFound({ path }: FoundFile): Buffer | undefined {
  const descriptor = tryOpen(path, O_NONBLOCK);
  if (descriptor === undefined) return undefined;
  try {
    // Checked on the open file, since the name may have become a FIFO or a folder after it was listed.
    const stats = fstatSync(descriptor);
    if (!stats.isFile() || stats.nlink > 1 || stats.size > MAX_TEXT_BYTES) return undefined;
    const bytes = Buffer.allocUnsafe(stats.size);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, stats.size, 0));
  } catch (cause) {
    if (systemCode(cause)) return undefined;
    throw cause;
  } finally {
    closeSync(descriptor);
  }
}

function tryOpen(path: string, flags: number): number | undefined {
  return attempt(() => openSync(path, O_RDONLY | O_NOFOLLOW | flags));
}

function byName(a: Dirent, b: Dirent): number {
  return a.name < b.name ? -1 : 1;
}
