import { symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { stateFolder } from '../config/home.js';
import { systemCode } from '../errors.js';
import { findOnPath, trustedPath } from './search-path.js';
import { guardedHome } from './trust.js';

/**
 * The PATH of the commands inside Codex's sandbox: the whole of the bridge's, so that `.venv/bin/pytest` is found.
 *
 * Codex also searches this PATH for `bwrap`, which it runs outside the sandbox, and passes over only the job's own
 * workspace. So a `bwrap` of our choice goes first. Where the system has none, that is a program which fails Codex's
 * probe, and Codex then uses the copy that it ships.
 */
export function sandboxPath(): string {
  const path = process.env.PATH ?? '/usr/bin:/bin';
  const home = guardedHome();
  if (!home || trustedPath(path).PATH === path) return path;
  const bwrap = findOnPath('bwrap') ?? '/bin/false';
  const folder = stateFolder(home, 'bwrap', bwrap);
  try {
    symlinkSync(bwrap, join(folder, 'bwrap'));
  } catch (error) {
    if (systemCode(error) !== 'EEXIST') throw error;
  }
  return folder + delimiter + path;
}
