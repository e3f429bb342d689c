import { resolve } from 'node:path';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { BridgeError } from '../../core/base/errors.js';
import { expandTilde } from '../../core/base/home.js';
import { isWithin, realPath } from '../../core/base/paths.js';
import { writersIn } from '../../core/jobs/job-changes.js';
import { startWrittenFolders } from '../../core/jobs/past-writes.js';
import { readEntries, recordTrusted, writtenFolderOf } from '../../core/os/written-folders.js';
import { writableFolders } from '../../core/workspace/grants.js';

export type TrustedFolder = { path: string; changed: boolean };

/** Lets the bridge run programs from a folder that was writable, until a job or a client may write there again. */
export function trustFolder(bridge: Bridge, folder: string): TrustedFolder {
  if (folder === '')
    throw new BridgeError('invalid_argument', 'The folder is blank.', 'Name the one that you checked.');
  const { home } = bridge;
  const path = realPath(resolve(expandTilde(folder)));
  const open = writableFolders(bridge).find((root) => isWithin(root, path));
  if (open) {
    const action = 'Make it read-only or remove it from the settings first, or keep the program elsewhere.';
    throw new BridgeError('conflict', `Jobs or clients may still write in ${open}.`, action);
  }
  const [writer] = writersIn(bridge, path);
  if (writer) {
    throw new BridgeError(
      'busy',
      `Job ${writer.id} may still write there.`,
      'Let it end, then check the folder again.',
    );
  }
  startWrittenFolders(bridge);
  const entries = readEntries(home);
  const places = [path, ...entries.map((entry) => entry.folder).filter((inner) => isWithin(path, inner))];
  const changed = places.some((place) => writtenFolderOf(entries, place));
  if (changed) recordTrusted(home, path);
  return { path, changed };
}
