import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { systemCode } from '../../core/base/errors.js';
import { type Home, locateHome, stateFolder } from '../../core/base/home.js';
import { Database, databaseFile } from '../../core/base/store/database.js';
import { TEMP_FOLDERS } from '../../core/jobs/temp-folder.js';
import { homeSigners } from '../trust/pins.js';

export const BACKUP_NAME = /^\d{8}T[\d.]+Z-from-/;
export const PARTIAL_PREFIX = 'partial-';

export function backupsFolder(home: Home): string {
  return join(home.root, 'backups');
}

/** Copies the config, trusted keys and state to a folder usable as a home. It is named as partial until complete. */
export function backUp(home: Home, version: string): string {
  const backups = backupsFolder(home);
  mkdirSync(backups, { recursive: true, mode: 0o700 });
  const copy = locateHome(mkdtempSync(join(backups, PARTIAL_PREFIX)));
  try {
    copyEssentials(home, copy);
    copyIfPresent(homeSigners(home), homeSigners(copy));
    copyOtherState(home, copy);
  } catch (error) {
    rmSync(copy.root, { recursive: true, force: true });
    throw error;
  }
  const folder = join(backups, `${new Date().toISOString().replace(/[-:]/g, '')}-from-${version}`);
  renameSync(copy.root, folder);
  return folder;
}

/** Copies the config and a consistent snapshot of the database, even while other processes write to it. */
export function copyEssentials(from: Home, to: Home): void {
  stateFolder(to);
  copyIfPresent(from.configFile, to.configFile);
  if (!existsSync(databaseFile(from))) return;
  const database = Database.openReadOnly(databaseFile(from));
  try {
    database.run('VACUUM INTO ?', databaseFile(to));
  } finally {
    database.close();
  }
  chmodSync(databaseFile(to), 0o600);
}

/** Skips the spool, whose output is on its way into the database, and the temporary files of jobs. */
function copyOtherState(from: Home, to: Home): void {
  const database = basename(databaseFile(from));
  copyFolder(from.state, to.state, (name) => name !== 'spool' && name !== TEMP_FOLDERS && !name.startsWith(database));
}

/** Tolerates files that vanish during the copy, since running jobs add and remove them. */
function copyFolder(from: string, to: string, wanted: (name: string) => boolean = () => true): void {
  mkdirSync(to, { recursive: true, mode: 0o700 });
  for (const entry of unlessGone(() => readdirSync(from, { withFileTypes: true })) ?? []) {
    if (!wanted(entry.name)) continue;
    if (entry.isDirectory()) copyFolder(join(from, entry.name), join(to, entry.name));
    else if (entry.isFile()) copyIfPresent(join(from, entry.name), join(to, entry.name));
  }
}

function copyIfPresent(from: string, to: string): void {
  unlessGone(() => copyFileSync(from, to, constants.COPYFILE_FICLONE));
}

function unlessGone<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (systemCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}
