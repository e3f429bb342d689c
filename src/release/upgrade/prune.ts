// What upgrades leave in a home: versions, backups, and the remains of an upgrade that was killed.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { uptime } from 'node:os';
import { basename, join } from 'node:path';
import { succeeds } from '../../core/base/attempt.js';
import type { Home } from '../../core/base/home.js';
import { INSTALL_ROOT, LAUNCH_ROOT } from '../../core/base/installation.js';
import { BACKUP_NAME, backupsFolder, PARTIAL_PREFIX } from './backup.js';
import { selectionFile, versionsFolder } from './selection.js';

const KEPT_BACKUPS = 5;
/** How many of the latest versions are kept for rollbacks. */
const KEPT_VERSIONS = 3;

/**
 * The folders that can go once the next version is selected. A server loads its code as it needs it, so a version is
 * known to be unused only if the machine has restarted since the last switch.
 */
export function findUnusedVersions(home: Home, history: string[]): string[] {
  const bootedAt = Date.now() - uptime() * 1000;
  if (history.length === 0 || statSync(selectionFile(home)).mtimeMs > bootedAt) return [];
  const kept = [...history.slice(-KEPT_VERSIONS), INSTALL_ROOT, LAUNCH_ROOT].map((root) => basename(root));
  return readdirSync(versionsFolder(home), { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !kept.includes(entry.name))
    .map(({ name }) => join(versionsFolder(home), name));
}

/** Backups past the newest few, and unfinished ones. A backup that the owner has renamed is kept. */
export function findOldBackups(home: Home): string[] {
  const names = readdirSync(backupsFolder(home)).sort();
  const old = names.filter((name) => BACKUP_NAME.test(name)).slice(0, -KEPT_BACKUPS);
  const partial = names.filter((name) => name.startsWith(PARTIAL_PREFIX));
  return [...old, ...partial].map((name) => join(backupsFolder(home), name));
}

/** Returns warnings instead of throwing, since the upgrade has already succeeded. */
export function removeFolders(folders: string[]): string[] {
  const left = folders.filter((folder) => !succeeds(() => rmSync(folder, { recursive: true, force: true })));
  return left.map((folder) => `${folder} is no longer needed, but could not be removed.`);
}
