// Reaches a file below a root without following any symlink, even one that is swapped in meanwhile.
// Node has no openat(2), but /proc/self/fd/N/name looks up one name in the folder that descriptor N holds.
import { constants, type Stats } from 'node:fs';
import { type FileHandle, open, readlink } from 'node:fs/promises';
import { BridgeError, systemCode } from '../../base/errors.js';

/** A file or folder held by an O_PATH descriptor. While it is held, `path` leads to it even if it is renamed. */
export type Held = { path: string; stats: Stats };

/** A held folder. `realPath` is where the kernel says it is. */
export type Root = { path: string; realPath: string };

/** Linux's flag for a descriptor that only refers to a file. Unlike a real open, it cannot block on a FIFO. */
const O_PATH = 0o10_000_000;
const MAX_PATH_BYTES = 1024;

/** Splits a client's path into plain names. `./a`, `a/` and `a` are the same, and the root itself has none. */
export function parseRelativePath(path: string): string[] {
  const refuse = (problem: string): BridgeError =>
    new BridgeError('invalid_argument', `The path ${problem}.`, 'Give a path inside the workspace, like src/app.ts.');
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) throw refuse(`is longer than ${MAX_PATH_BYTES} bytes`);
  if (path.startsWith('/')) throw refuse('is absolute');
  if (/[\0\\]/.test(path) || !path.isWellFormed()) throw refuse('holds a backslash, a NUL or half a character');
  const names = path.split('/').filter((name) => name !== '' && name !== '.');
  if (names.includes('..')) throw refuse('has a .. segment');
  return names;
}

/** Holds `folder` while `use` runs. The owner chose this path, so symlinks in it are followed. */
export async function withRoot<T>(folder: string, use: (root: Root) => Promise<T>): Promise<T> {
  const handle = await open(folder, O_PATH | constants.O_DIRECTORY).catch((cause: unknown) => {
    const message = `The workspace's folder is missing or cannot be entered (${systemCode(cause)}).`;
    throw new BridgeError('unavailable', message, 'The owner must restore it or correct its path.', { cause });
  });
  try {
    const realPath = await readlink(pathOf(handle)).catch((cause: unknown) => {
      const message = 'Files cannot be opened safely on this system, since /proc is missing.';
      throw new BridgeError('unavailable', message, 'Run the bridge on Linux or WSL2.', { cause });
    });
    return await use({ path: pathOf(handle), realPath });
  } finally {
    await handle.close();
  }
}

/** Holds whatever `path` names below `root` while `use` runs. */
export async function withBeneath<T>(root: Root, path: string, use: (held: Held) => Promise<T>): Promise<T> {
  let handle = await hold(root.path, '.');
  try {
    let stats = await handle.stat();
    for (const name of parseRelativePath(path)) {
      const parent = handle;
      handle = await hold(pathOf(parent), name);
      await parent.close();
      stats = await handle.stat();
      if (stats.isSymbolicLink()) {
        const message = 'The path passes through a symbolic link, and links are never followed.';
        throw new BridgeError('policy_denied', message, "Use the target's own path, if it lies in a workspace.");
      }
    }
    return await use({ path: pathOf(handle), stats });
  } finally {
    await handle.close();
  }
}

/** Turns the system error of a failed look-up or read into an error for the client. */
export function rethrowAccessError(cause: unknown): never {
  const code = systemCode(cause);
  if (cause instanceof BridgeError || !code) throw cause;
  if (['ENOENT', 'ENOTDIR', 'ENAMETOOLONG'].includes(code)) {
    const action = 'List the folder above it to see the exact names.';
    throw new BridgeError('not_found', 'There is no such file or folder.', action, { cause });
  }
  const action = 'Ask the owner to check its permissions.';
  throw new BridgeError('unavailable', `The file or folder cannot be read (${code}).`, action, { cause });
}

export function protectedPath(): BridgeError {
  const message = 'The path is protected, since such files can hold secrets.';
  const action =
    'Work without it, or ask the owner for the part you need. If only its name hides a harmless file, the owner can add that name to hands.exempt_names.';
  return new BridgeError('policy_denied', message, action);
}

export function refuseHardLinks(stats: Stats): void {
  if (!stats.isFile() || stats.nlink <= 1) return;
  const message = 'The file has several hard links, and another of its names may be protected.';
  throw new BridgeError('policy_denied', message, 'Ask the owner for a copy of it.');
}

function hold(folder: string, name: string): Promise<FileHandle> {
  return open(`${folder}/${name}`, O_PATH | constants.O_NOFOLLOW).catch(rethrowAccessError);
}

function pathOf(handle: FileHandle): string {
  return `/proc/self/fd/${handle.fd}`;
}
