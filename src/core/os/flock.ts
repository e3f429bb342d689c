// The bridge's lock is flock(2), which Hermes uses too. Node cannot call it, so util-linux's `flock` takes it on a
// descriptor that it inherits from us. The lock belongs to the open file, and lasts until we close that or die.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { BridgeError, systemCode } from '../base/errors.js';
import { realPath } from '../base/paths.js';
import { type Launch, startProgram } from './start.js';

const WAIT_SECONDS = 20;
/** The exit code with which `flock` reports that the wait ran out. */
const STILL_LOCKED = 75;

/** Holds the lock on `lockFile` while `work` runs. For the lock files that Hermes uses. */
export function withFileLock<T>(lockFile: string, work: () => T): Promise<Awaited<T>> {
  mkdirSync(dirname(lockFile), { recursive: true, mode: 0o700 });
  return holding(openSync(lockFile, 'a', 0o600), basename(lockFile), work);
}

/** Lets one process at a time read, change and write back `file`. `work` must not lock a file of the same folder. */
export function whileEditing<T>(file: string, work: () => T): Promise<Awaited<T>> {
  return holding(openFolderOf(file), file, work);
}

/** The synchronous form of `whileEditing`. It blocks the whole process while it waits for the lock. */
export function whileEditingNow<T>(file: string, work: () => T): T {
  const descriptor = openFolderOf(file);
  try {
    const { file: program, args, env } = flock(WAIT_SECONDS);
    const { status, error } = spawnSync(program, args, { env, stdio: ['ignore', 'ignore', 'ignore', descriptor] });
    if (!wasLocked(file, status, error)) throw stayedLocked(file);
    return work();
  } finally {
    closeSync(descriptor);
  }
}

/** Locks an open file until it is closed. Returns false if someone else held the lock for all of `seconds`. */
export async function lockOpenFile(descriptor: number, name: string, seconds: number): Promise<boolean> {
  const child = startProgram(flock(seconds), { stdio: ['ignore', 'ignore', 'ignore', descriptor] });
  const [status, error] = await once(child, 'exit').catch((cause) => [null, cause]);
  return wasLocked(name, status, error);
}

async function holding<T>(descriptor: number, name: string, work: () => T): Promise<Awaited<T>> {
  try {
    if (!(await lockOpenFile(descriptor, name, WAIT_SECONDS))) throw stayedLocked(name);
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
function flock(seconds: number): Launch {
  const args = ['-x', '-w', String(seconds), '-E', String(STILL_LOCKED), '3'];
  return { file: 'flock', args, env: { PATH: '/usr/bin:/bin:/usr/local/bin:/run/current-system/sw/bin' } };
}

function stayedLocked(name: string): BridgeError {
  const message = `${name} stayed locked for ${WAIT_SECONDS} s, so nothing was changed.`;
  return new BridgeError('busy', message, 'Try again shortly.');
}

function wasLocked(name: string, status: number | null, cause: unknown): boolean {
  if (status === 0 || status === STILL_LOCKED) return status === 0;
  const message = `flock could not lock ${name} (${systemCode(cause) ?? `exit code ${status}`}), so nothing was changed.`;
  throw new BridgeError('unavailable', message, 'Install util-linux, and keep the file on a local disk.', { cause });
}
