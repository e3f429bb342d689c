import { chmodSync, copyFileSync, existsSync } from 'node:fs';
import { basename } from 'node:path';
import { type Home, stateFolder } from '../../core/base/home.js';
import { backupPath } from '../../core/os/files/backup-path.js';

/** Copies another program's settings into the home, where their secrets stay private. Null if the file is missing. */
export function backUp(home: Home, file: string): string | null {
  if (!existsSync(file)) return null;
  const copy = backupPath(stateFolder(home, 'setup-backups'), basename(file));
  copyFileSync(file, copy);
  chmodSync(copy, 0o600);
  return copy;
}
