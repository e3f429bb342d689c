// Backups are kept in the bridge's home, under each file's whole path. So they clutter no project, and pruning cannot
// meet a copy that somebody else made.
import { chmodSync, constants, copyFileSync, existsSync, lstatSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { attempt } from '../../core/base/attempt.js';
import { writeSettingsFile } from '../../core/base/config/write-file.js';
import { type Home, stateFolder } from '../../core/base/home.js';
import { isWithin, realPath } from '../../core/base/paths.js';
import { backupPath } from '../../core/os/files/backup-path.js';

const FOLDER = 'operator-backups';
const KEPT_VERSIONS = 20;
const KEPT_MS = 30 * 86_400_000;
const SUFFIX = /\.bak\.\d{8}-\d{6}(-\d+)?$/;

/**
 * Backs a file up, and then replaces it in one step. Returns the backup, or null for a new file. `mode` applies only to
 * a new file, which otherwise only the owner can read.
 */
export function replaceFile(home: Home, path: string, content: string, mode?: number): string | null {
  mkdirSync(dirname(path), { recursive: true });
  const backup = existsSync(path)
    ? backupPath(stateFolder(home, FOLDER, realPath(dirname(path))), basename(path))
    : null;
  if (backup) copyFileSync(path, backup, constants.COPYFILE_EXCL);
  writeSettingsFile(path, content);
  if (!backup && mode) chmodSync(path, mode);
  if (backup) {
    dropSurplus(backup);
    dropExpired(home);
  }
  return backup;
}

/** The file that `path` is a backup of, if it is one. */
export function originalOf(home: Home, path: string): string | undefined {
  const folder = join(home.state, FOLDER);
  return isWithin(folder, path) && SUFFIX.test(path) ? path.slice(folder.length).replace(SUFFIX, '') : undefined;
}

/** Keeps only the latest versions of the file or folder of which `newest` is a backup. */
export function dropSurplus(newest: string): void {
  const original = newest.replace(SUFFIX, '');
  const earlier = readdirSync(dirname(newest))
    .map((name) => join(dirname(newest), name))
    .filter((path) => path !== newest && SUFFIX.test(path) && path.replace(SUFFIX, '') === original)
    .map((path) => ({ path, made: madeAt(path) }))
    .sort((a, b) => b.made - a.made);
  for (const { path } of earlier.slice(KEPT_VERSIONS - 1)) remove(path);
}

function dropExpired(home: Home): void {
  const folder = join(home.state, FOLDER);
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  for (const path of files) if (madeAt(path) < Date.now() - KEPT_MS) remove(path);
}

/** The change time, since a folder that was moved here keeps its old modification time. */
function madeAt(path: string): number {
  return lstatSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0;
}

/** The change itself has been made by now, so a backup that cannot be removed must not fail it. */
function remove(path: string): void {
  attempt(() => rmSync(path, { recursive: true }));
}
