import type { Dirent } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { posix } from 'node:path';
import { BridgeError } from '../../../core/base/errors.js';
import { showName } from '../../../core/base/text/git-patch.js';
import type { Held } from '../../../core/os/files/beneath.js';
import { selectedBy } from './glob.js';
import { type Place, pathIn, unlessRefused, withVisible } from './place.js';
import { fitLines, type Reading, showSome } from './reading.js';

type Asked = { path: string | null; depth: number; glob: string | null };

const MAX_ENTRIES = 500;

/** Goes level by level, so that a listing which is cut still has the top of the tree. */
export async function listFiles(place: Place, { path, depth, glob }: Asked): Promise<Reading> {
  const matches = selectedBy(glob);
  const lines: string[] = [];
  const isOver = (): boolean => lines.length > MAX_ENTRIES || place.deadline.aborted;

  /** Adds the folder's entries to `lines`, and returns the folders among them. */
  const visit = (folder: string): Promise<string[]> =>
    withVisible(place, folder, async (held) => {
      const inner: string[] = [];
      for (const entry of await entriesOf(held)) {
        if (isOver()) break;
        const found = posix.join(folder, entry.name);
        if (place.hides(found, entry.isDirectory())) continue;
        if (entry.isDirectory()) inner.push(found);
        if (matches(found)) lines.push(showName(found) + (await describe(`${held.path}/${entry.name}`)));
      }
      return inner;
    });

  const skipped: string[] = [];
  let folders = await visit(pathIn(place, path));
  for (let left = depth - 1; left > 0; left--) {
    const next: string[][] = [];
    for (const folder of folders) {
      if (isOver()) break;
      const inner = posix.basename(folder) === 'node_modules' ? undefined : await unlessRefused(visit(folder));
      if (inner) next.push(inner);
      else skipped.push(folder);
    }
    folders = next.flat();
  }
  const shown = fitLines(lines.slice(0, MAX_ENTRIES)).sort();
  return {
    text: shown.join('\n') || 'Nothing to list. Protected files are never shown.',
    ...(skipped.length > 0 && { more: `These folders were not entered. Try one as path: ${showSome(skipped)}` }),
    ...((isOver() || shown.length < lines.length) && { more: 'The list is cut. Narrow path, depth or glob.' }),
  };
}

async function entriesOf({ path, stats }: Held): Promise<Dirent[]> {
  if (!stats.isDirectory()) throw new BridgeError('invalid_argument', 'The path is not a folder.', 'Use files_read.');
  const entries = await readdir(`${path}/.`, { withFileTypes: true });
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** What follows the name. A pipe cannot be read, nor a file with a second hard link or a name that is not UTF-8. */
async function describe(path: string): Promise<string> {
  const stats = await lstat(path).catch(() => undefined);
  if (stats?.isDirectory()) return '/';
  if (stats?.isSymbolicLink()) return ' (link)';
  return stats?.isFile() && stats.nlink === 1 ? ` ${stats.size}` : ' (cannot be read)';
}
