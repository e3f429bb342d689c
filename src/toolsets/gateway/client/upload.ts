import { createReadStream } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { configuredPath } from '../../../core/base/config/load.js';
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
import { protectionOf } from '../../../core/workspace/owner-protection.js';
import { compileProtection } from '../../../core/workspace/protection.js';

/** The bytes of a file that the path policy lets leave this machine. */
export function readUpload(bridge: Bridge, asked: string): Promise<Buffer> {
  const { root: folder, below } = locate(bridge, asked);
  const isProtected = compileProtection(protectionOf(bridge));
  return withRoot(folder, (root) => {
    // Before any look-up, so that the answer does not tell whether a protected file exists.
    if ([folder, root.realPath].some((top) => isProtected('/', resolve(top, below).slice(1)))) throw protectedPath();
    const limit = bridge.config.gateway.client.max_upload_bytes;
    return withBeneath(root, below, (file) => readWhole(file, limit).catch(rethrowAccessError));
  });
}

function locate({ home, config }: Bridge, asked: string): { root: string; below: string } {
  const path = expandTilde(asked);
  if (!isAbsolute(path)) throw new BridgeError('invalid_argument', 'path is not absolute.', 'Give the full path.');
  const workspaces = config.hands.enabled ? config.hands.workspaces.map((workspace) => workspace.path) : [];
  const roots = [...config.gateway.client.upload_roots, ...workspaces].map((root) => configuredPath(home, root));
  const found = findRoot(roots, asStored(resolve(path)));
  if (found) return found;
  const message = 'The file is not in a folder that the owner allows uploads from.';
  throw new BridgeError('policy_denied', message, 'The owner can add its folder to gateway.client.upload_roots.');
}

async function readWhole({ path, stats }: Held, limit: number): Promise<Buffer> {
  if (!stats.isFile()) throw new BridgeError('policy_denied', 'The path is not a regular file.', 'Name one.');
  refuseHardLinks(stats);
  // One byte past the limit shows that the file is too large, also if it is still growing.
  const bytes = await buffer(createReadStream(path, { end: limit }));
  if (bytes.length === 0) throw new BridgeError('invalid_argument', 'The file is empty.', 'Name one with content.');
  if (bytes.length <= limit) return bytes;
  throw new BridgeError('limit_exceeded', `The file has more than ${limit} bytes.`, 'Upload a part of it.');
}
