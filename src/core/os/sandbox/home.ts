// Writing into a job's home, where an earlier job may have left anything. Call these only while none of its processes runs.
import { chmodSync, lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isWithin } from '../../base/paths.js';

/** `home` is the folder as the host sees it, and `path` lies below it. */
export function writeHomeFile(home: string, path: string, content: string): void {
  const file = join(makeHomeFolder(home, dirname(path)), basename(path));
  rmSync(file, { recursive: true, force: true });
  writeFileSync(file, content, { flag: 'wx', mode: 0o600 });
}

/** Whatever stands in a folder's place is removed, so no link is followed. */
export function makeHomeFolder(home: string, path: string): string {
  if (!isWithin(home, join(home, path))) throw new RangeError(`${path} is not in the job's home.`);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  chmodSync(home, 0o700);
  return path.split('/').reduce((parent, name) => {
    const folder = join(parent, name);
    if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
      rmSync(folder, { force: true });
      mkdirSync(folder);
    }
    chmodSync(folder, 0o700);
    return folder;
  }, home);
}
