import { chmodSync, constants, copyFileSync, existsSync, mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { writeSettingsFile } from '../../base/config/write-file.js';

/** `mode` applies only if the file is new. Without it, only the owner can read a new file. */
export type ReplaceOptions = { backupFolder?: string; mode?: number };

/** Backs a file up, and then replaces it in one step. Returns the backup, or null for a new file. */
export function replaceFile(path: string, content: string, options: ReplaceOptions = {}): string | null {
  const { backupFolder = dirname(path), mode } = options;
  mkdirSync(dirname(path), { recursive: true });
  const backup = existsSync(path) ? backupPath(backupFolder, basename(path)) : null;
  if (backup) copyFileSync(path, backup, constants.COPYFILE_EXCL);
  writeSettingsFile(path, content);
  if (!backup && mode) chmodSync(path, mode);
  return backup;
}

/** `<name>.bak.<YYYYMMDD-HHMMSS>` in UTC, with a number behind it where that is taken. */
export function backupPath(folder: string, name: string): string {
  const stamp = new Date().toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  const first = join(folder, `${name}.bak.${stamp}`);
  let path = first;
  for (let number = 2; existsSync(path); number++) path = `${first}-${number}`;
  return path;
}
