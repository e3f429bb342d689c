// Hermes locks with flock(2), which Node lacks. Such a lock belongs to the open file and not to a process, so
// util-linux's `flock` can take it on a descriptor that it inherits. It then lasts until we close ours, or die.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { BridgeError, systemCode } from '../base/errors.js';
import { realPath } from '../base/paths.js';
import { type Launch, startProgram } from './start.js';

const WAIT_SECONDS = 20;
const STILL_LOCKED = 75;

/** Takes a lock that Hermes takes too. */
export function withFileLock<T>(lockFile: string, work: () => T): Promise<Awaited<T>> {
  mkdirSync(dirname(lockFile), { recursive: true, mode: 0o700 });
  return holding(openSync(lockFile, 'a', 0o600), basename(lockFile), work);
}

/** Lets one process at a time read, change and write back `file`. `work` must not lock a file of the same folder. */
export function whileEditing<T>(file: string, work: () => T): Promise<Awaited<T>> {
  return holding(openFolderOf(file), file, work);
}

/** The same for work that does not await. The process stands still while it waits for its turn. */
export function whileEditingNow<T>(file: string, work: () => T): T {
  const descriptor = openFolderOf(file);
  try {
    const { file: program, args, env } = flock();
    const { status, error } = spawnSync(program, args, { env, stdio: ['ignore', 'ignore', 'ignore', descriptor] });
    requireLocked(file, status, error);
    return work();
  } finally {
    closeSync(descriptor);
  }
}

async function holding<T>(descriptor: number, name: string, work: () => T): Promise<Awaited<T>> {
  try {
    const child = startProgram(flock(), { stdio: ['ignore', 'ignore', 'ignore', descriptor] });
    const [status, error] = await once(child, 'exit').then(
      ([exitCode]) => [exitCode],
      (cause) => [null, cause],
    );
    requireLocked(name, status, error);
    return await work();
  } finally {
    closeSync(descriptor);
  }
}

/**
 * A settings file is replaced when it is written, so a lock on the file itself would stay behind with the old one.
 * Its folder is locked instead, which also leaves no lock file in another program's home or in a project.
 */
function openFolderOf(file: string): number {
  try {
    const folder = dirname(realPath(file));
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return openSync(folder, 'r');
  } catch (cause) {
    const message = `${file} cannot be written (${systemCode(cause)}).`;
    throw new BridgeError('storage_error', message, "Check free space, and its folder's owner and mode.", { cause });
  }
}

/** Only the system's folders are searched, NixOS's among them: the bridge's PATH may be trimmed, or lead into a workspace. */
function flock(): Launch {
  const args = ['-x', '-w', String(WAIT_SECONDS), '-E', String(STILL_LOCKED), '3'];
  return { file: 'flock', args, env: { PATH: '/usr/bin:/bin:/usr/local/bin:/run/current-system/sw/bin' } };
}

function requireLocked(name: string, status: number | null, cause: unknown): void {
  if (status === 0) return;
  if (status === STILL_LOCKED) {
    const message = `${name} stayed locked for ${WAIT_SECONDS} s, so nothing was changed.`;
    throw new BridgeError('busy', message, 'Try again shortly.');
  }
  const message = `flock could not lock ${name} (${systemCode(cause) ?? `exit code ${status}`}), so nothing was changed.`;
  throw new BridgeError('unavailable', message, 'Install util-linux, and keep the file on a local disk.', { cause });
}
