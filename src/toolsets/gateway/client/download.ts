import { writeFile } from 'node:fs/promises';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { BridgeError, systemCode } from '../../../core/base/errors.js';
import { sha256 } from '../../../core/base/text/sha256.js';
import { uuid } from '../common/contract.js';
import { Link } from './link.js';
import { readPaired } from './paired.js';

export type Downloaded = { file: string; size: number; sha256: string };

export async function downloadArtifact(bridge: Bridge, id: string, file: string): Promise<Downloaded> {
  if (!uuid.safeParse(id).success) {
    throw new BridgeError('invalid_argument', 'The artifact id is not a UUID.', 'Take it from result.artifacts.');
  }
  const { route, pairing } = readPaired(bridge);
  const link = await Link.open(bridge, route, pairing);
  const bytes = await link.download(`/v1/artifacts/${id}`).finally(() => link.close());
  await writeFile(file, bytes, { flag: 'wx', mode: 0o600 }).catch((cause: unknown) => {
    const message = `${file} cannot be created (${systemCode(cause)}).`;
    throw new BridgeError('invalid_argument', message, 'Name a new file in a folder that exists.', { cause });
  });
  return { file, size: bytes.length, sha256: sha256(bytes) };
}
