import { createHash } from 'node:crypto';
import { lstatSync, readdirSync } from 'node:fs';
import { modeOf, NOT_CHECKED, type Skipped, stampOf, unlessOutOfReach } from './entry.js';
import { MAX_CHECKED_PATHS } from './limits.js';
import { onDisk, type RawPath } from './names.js';

const NAMED_FILES = 3;

/** Looks through folders that are not recorded, to tell whether a job changed them. It opens no file. */
export class FolderChecker {
  private budget: number = MAX_CHECKED_PATHS.inAll;

  /** Files that were written after `sinceMs` are named. */
  constructor(
    private readonly workspace: string,
    private readonly sinceMs: number = Number.POSITIVE_INFINITY,
  ) {}

  check(folder: RawPath): Pick<Skipped, 'stamp' | 'written'> {
    const digest = createHash('sha256');
    const written: RawPath[] = [];
    const floor = Math.max(0, this.budget - MAX_CHECKED_PATHS.inFolder);
    const pending = [folder];
    let complete = true;
    const visit = (path: RawPath): boolean => {
      for (const name of readdirSync(onDisk(this.workspace, path), 'latin1').sort()) {
        if (this.budget === floor) return false;
        this.budget--;
        const child = `${path}/${name}`;
        const stats = lstatSync(onDisk(this.workspace, child));
        digest.update(`${child}\0${modeOf(stats)} ${stampOf(stats)}\0`);
        if (stats.isDirectory()) pending.push(child);
        // An overlay marks a deleted path with a device, which is no file that was written.
        else if (stats.isCharacterDevice()) continue;
        else if (stats.ctimeMs > this.sinceMs && written.length < NAMED_FILES) written.push(child);
      }
      return true;
    };
    // The loop also reaches the folders that are added to the list while it runs.
    for (const path of pending) complete = unlessOutOfReach(() => visit(path), false) && complete;
    return { stamp: complete ? digest.digest('base64url') : NOT_CHECKED, ...(written.length > 0 && { written }) };
  }
}
