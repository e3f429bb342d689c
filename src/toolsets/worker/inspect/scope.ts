// What a batch and its model may read: the readable roots, less what the shared path policy protects.
import { join, resolve } from 'node:path';
import { BridgeError } from '../../../core/base/errors.js';
import { expandTilde } from '../../../core/base/home.js';
import { asStored } from '../../../core/base/paths.js';
import { refuseHardLinks, rethrowAccessError } from '../../../core/os/files/beneath.js';
import { type FoundFile, walkFiles } from '../../../core/os/files/walk.js';
import { entryAt } from '../../../core/os/trust.js';
import { type Allowed, type Scope, withGranted } from '../../../core/workspace/reading.js';

export type { Allowed, Scope };

/** Keeps a file or folder open while `use` runs. A relative path starts in the first root that holds its first part. */
export function withReadable<T>(scope: Scope, asked: string, use: (held: Allowed) => Promise<T>): Promise<T> {
  const { roots } = scope;
  const path = expandTilde(asked);
  const [firstName = ''] = join(path).split('/');
  const start = roots.find((root) => entryAt(asStored(join(root, firstName)))) ?? roots[0] ?? '/';
  const action = roots.length > 0 ? `Use a path in ${roots.join(' or ')}.` : 'The owner can set worker.readable_roots.';
  return withGranted(scope, resolve(start, path), { message: 'The path is outside the readable roots.', action }, use);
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
