import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { MIB } from '../../base/text/sizes.js';

const CHUNK_BYTES = MIB;

/** The SHA-256 of a file, in hex. */
export async function sha256File(path: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES, signal })) hash.update(chunk);
  return hash.digest('hex');
}
