import { createReadStream } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { BridgeError } from '../../../core/base/errors.js';
import { expandTilde } from '../../../core/base/home.js';
import { type Held, refuseHardLinks, rethrowAccessError } from '../../../core/os/files/beneath.js';
import { listGrants } from '../../../core/workspace/grants.js';
import { protectionOf } from '../../../core/workspace/owner-protection.js';
import { withGranted } from '../../../core/workspace/reading.js';

const OUTSIDE = {
  message: 'The file is not in a folder that the owner allows uploads from.',
  action: 'The owner can add its folder to gateway.client.upload_roots.',
};

/** The bytes of a file to upload. What clients may read through Hands may be uploaded too. */
export function readUpload(bridge: Bridge, asked: string): Promise<Buffer> {
  const path = expandTilde(asked);
  if (!isAbsolute(path)) throw new BridgeError('invalid_argument', 'path is not absolute.', 'Give the full path.');
  const roots = listGrants(bridge, 'uploads', 'hands').flatMap(({ enabled, spelled }) => (enabled ? spelled : []));
  return withGranted({ roots, protection: protectionOf(bridge) }, resolve(path), OUTSIDE, (file) =>
    readWhole(file, bridge.config.gateway.client.max_upload_bytes).catch(rethrowAccessError),
  );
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
