import { chmodSync, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { type Check, check, type Finding } from '../../core/base/check.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { systemCode } from '../../core/base/errors.js';
import type { Home } from '../../core/base/home.js';
import { realPath } from '../../core/base/paths.js';
import { databaseFile } from '../../core/base/store/database.js';
import { shellQuote } from '../../core/base/text/terminal.js';
import { filesystemOf } from '../../core/os/files/filesystem.js';
import { writeDefaultConfig } from '../setup/default-config.js';
import { locateKey } from '../setup/tunnel/key.js';

/** Unless they are mounted with an option for it, chmod does nothing on these. */
const MODELESS_FILESYSTEMS = ['drvfs', '9p', 'vfat', 'exfat', 'ntfs', 'ntfs3', 'fuseblk', 'cifs', 'vboxsf'];

export function configCheck(bridge: Bridge): Promise<Check> {
  const { home } = bridge;
  return check('Config', () => {
    if (!existsSync(home.configFile)) {
      const repair = { summary: `Write ${home.configFile}.`, apply: () => void writeDefaultConfig(bridge) };
      return { status: 'WARN', detail: 'There is no bridge-config.json.', fix: ownerCommand(home, 'install'), repair };
    }
    if (bridge.configWarnings.length === 0) return home.configFile;
    return { status: 'WARN', detail: bridge.configWarnings.join(' '), fix: `Correct ${home.configFile}.` };
  });
}

export function privacyCheck(home: Home, mountinfo?: string): Promise<Check> {
  return check('Permissions', () => {
    const secrets = [locateKey(home).file, join(home.root, 'service.env')];
    const paths = [home.root, home.configFile, home.state, databaseFile(home), ...secrets];
    const open = paths.filter((path) => modeOf(path) & 0o077);
    if (open.length === 0) return 'Only you can read the settings and state';

    const filesystem = filesystemOf(realPath(home.root), mountinfo);
    if (MODELESS_FILESYSTEMS.includes(filesystem)) {
      const detail = `${home.root} is on ${filesystem}, which ignores modes, so nothing in it is private.`;
      return { status: 'FAIL', detail, fix: 'Move the home to a Linux filesystem, such as ~/.hermes-bridge.' };
    }
    const fix = `chmod go-rwx ${open.map(shellQuote).join(' ')}`;
    const apply = (): void => {
      for (const path of open) chmodSync(path, modeOf(path) & 0o700);
    };
    // A world-writable path is a failure: whoever can write the settings can choose what the bridge runs.
    const status = open.some((path) => modeOf(path) & 0o002) ? 'FAIL' : 'WARN';
    return { status, detail: `Other users have access to ${open.join(', ')}.`, fix, repair: { summary: fix, apply } };
  });
}

export function databaseCheck(bridge: Bridge): Promise<Check> {
  const file = databaseFile(bridge.home);
  const damaged: Finding = {
    status: 'FAIL',
    detail: `${file} is damaged.`,
    fix: 'Stop every client. Restore it from a backup, or move it aside to start with no history.',
  };
  return check('Database', () => {
    try {
      if (bridge.db.sqlite.pragma('quick_check', { simple: true }) !== 'ok') return damaged;
      return `SQLite ${bridge.db.get<{ version: string }>('SELECT sqlite_version() AS version')?.version}, intact`;
    } catch (error) {
      if (/^SQLITE_(CORRUPT|NOTADB)/.test(systemCode(error) ?? '')) return damaged;
      throw error;
    }
  });
}

function modeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mode ?? 0;
}
