// A read-only mount does not stop a job from connecting to a socket in it. An overlay does, also for a socket that is
// made later. So a shared folder is an overlay where it can be, and is searched for sockets where it cannot.
import { type Dirent, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { BridgeError, systemCode } from '../../base/errors.js';
import { isWithin, realPath } from '../../base/paths.js';
import { listMounts } from '../files/filesystem.js';

const NEVER_SHARED = ['/proc', '/sys', '/dev'];
const NEVER_SHARED_WHOLE = ['/etc', '/run', '/tmp', '/var/tmp'];

/** Why a path may not be shown to a job whose owner has this home, if there is a reason. */
export function shareProblem(path: string, home: string): string | undefined {
  const real = realPath(path);
  if (isWithin(real, realPath(home)) || isWithin(path, home)) return 'it holds your whole home';
  if (NEVER_SHARED.some((root) => isWithin(root, real)) || NEVER_SHARED_WHOLE.some((root) => isWithin(real, root))) {
    return 'a job has its own';
  }
  const stats = statSync(real, { throwIfNoEntry: false });
  return !stats || stats.isFile() || stats.isDirectory() ? undefined : 'it is neither a file nor a folder';
}

export function checkShare(path: string, home: string): void {
  const problem = shareProblem(path, home);
  if (!problem) return;
  const action = 'Share only the files or folders that the job needs.';
  throw new BridgeError('policy_denied', `${path} cannot be shared with a job: ${problem}.`, action);
}

/**
 * Whether a folder can lie under an overlay, given that the probe made one work in `probed`. The kernel refuses some
 * filesystems, a folder with a mount inside, and layers of which one holds the other.
 */
export function canOverlay(folder: string, probed: string): boolean {
  const [real, stats] = [realPath(folder), statSync(folder)];
  if (!stats.isDirectory() || stats.dev !== statSync(probed).dev || isWithin(real, realPath(probed))) return false;
  return !listMounts().some(({ point }) => point !== real && isWithin(real, point));
}

/** The sockets and named pipes below a folder, and the folders that could not be searched for them. */
export function findChannels(folder: string): string[] {
  let entries: Dirent[];
  try {
    entries = readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    return systemCode(error) === 'ENOTDIR' ? [] : [folder];
  }
  return entries.flatMap((entry) => {
    if (!entry.isDirectory() && !entry.isSocket() && !entry.isFIFO()) return [];
    // A name that is not UTF-8 cannot be passed on, so the folder around it stands in.
    if (entry.name.includes('\ufffd')) return [folder];
    const path = join(folder, entry.name);
    return entry.isDirectory() ? findChannels(path) : [path];
  });
}
