// What a batch and its model may read: the readable roots, less what the shared path policy protects.
import { lstatSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { BridgeError } from '../../../core/base/errors.js';
import { expandTilde } from '../../../core/base/home.js';
import { asStored, findRoot } from '../../../core/base/paths.js';
import {
  type Held,
  protectedPath,
  refuseHardLinks,
  rethrowAccessError,
  withBeneath,
  withRoot,
} from '../../../core/os/files/beneath.js';
import { type FoundFile, walkFiles } from '../../../core/os/files/walk.js';
import { compileProtection, type Protection } from '../../../core/workspace/protection.js';

export type Scope = { roots: string[]; protection: Protection };

/** A held file or folder. `name` is its absolute path, and `hides` tells what is protected below it. */
export type Allowed = Held & { name: string; hides(below: string): boolean };

/** Holds a file or folder while `use` runs. A relative path starts in the first root that has its first name. */
export async function withReadable<T>(scope: Scope, path: string, use: (held: Allowed) => Promise<T>): Promise<T> {
  const { root, below } = locate(scope.roots, expandTilde(path));
  const isProtected = compileProtection(scope.protection);
  return withRoot(root, (held) => {
    const hides = (inner: string): boolean => isProtected('/', join(held.realPath, below, inner).slice(1));
    if (hides('')) throw protectedPath();
    return withBeneath(held, below, (found) => use({ ...found, name: join(root, below), hides }));
  });
}

export function withReadableFile<T>(scope: Scope, path: string, use: (file: Allowed) => Promise<T>): Promise<T> {
  return withReadable(scope, path, (file) => use(requirePlainFile(file)).catch(rethrowAccessError));
}

export function requirePlainFile(file: Allowed): Allowed {
  if (!file.stats.isFile()) throw new BridgeError('invalid_argument', 'The path is not a regular file.', 'Name one.');
  refuseHardLinks(file.stats);
  return file;
}

/** Every file below a folder that is neither protected nor behind a link. */
export function filesBelow(folder: Allowed): Generator<FoundFile> {
  if (folder.stats.isDirectory()) return walkFiles(folder.path, folder.hides);
  throw new BridgeError('invalid_argument', 'The path is not a folder.', 'Name one.');
}

function locate(roots: string[], path: string): { root: string; below: string } {
  const [firstName = ''] = join(path).split('/');
  const start = isAbsolute(path)
    ? '/'
    : (roots.find((root) => exists(asStored(join(root, firstName)))) ?? roots[0] ?? '/');
  const found = findRoot(roots, asStored(resolve(start, path)));
  if (found) return found;
  const action = roots.length > 0 ? `Use a path in ${roots.join(' or ')}.` : 'The owner can set worker.readable_roots.';
  throw new BridgeError('policy_denied', 'The path is outside the readable roots.', action);
}

function exists(path: string): boolean {
  try {
    return Boolean(lstatSync(path));
  } catch {
    return false;
  }
}
