// Inflates the files of a ZIP. Each must be exactly one deflate stream, of the size that it declares: a program that
// unpacks from front to back would read whatever follows that stream as another file.

import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createInflateRaw, inflateRawSync, type Zlib } from 'node:zlib';
import { systemCode } from '../../core/base/errors.js';
import type { EntrySink } from './listing.js';

export type ZippedFile = { name: string; size: number; sink: EntrySink };

/** What zlib returns when asked for `info`, which its types leave out. */
type Inflated = { buffer: Buffer; engine: Zlib };

const STREAM_CHUNK_BYTES = 256 * 1024;

export async function inflateLarge(file: ZippedFile, packed: Readable, packedSize: number): Promise<void> {
  const engine = createInflateRaw({ chunkSize: STREAM_CHUNK_BYTES });
  let size = 0;
  const reading = pipeline(packed, engine, async (chunks: AsyncIterable<Buffer>) => {
    for await (const chunk of chunks) {
      size += chunk.length;
      if (size > file.size) throw wrongSize(file);
      file.sink.write(chunk);
    }
  });
  // Throwing out of the loop can make the pipeline report an abort, which would hide the size error.
  await reading.catch((error: unknown) => (size > file.size ? undefined : Promise.reject(error)));
  if (size !== file.size || engine.bytesWritten !== packedSize) throw wrongSize(file);
  file.sink.end();
}

/** For a file that fits in memory. One call costs far less than a stream, and most files are small. */
export function inflateSmall(file: ZippedFile, packed: Buffer): void {
  try {
    const options = { info: true, maxOutputLength: file.size + 1 };
    const { buffer, engine } = inflateRawSync(packed, options) as unknown as Inflated;
    if (buffer.length !== file.size || engine.bytesWritten !== packed.length) throw wrongSize(file);
    file.sink.write(buffer);
    file.sink.end();
  } catch (error) {
    throw systemCode(error) === 'ERR_BUFFER_TOO_LARGE' ? wrongSize(file) : error;
  }
}

export function wrongSize({ name }: ZippedFile): Error {
  return new Error(`${name} does not have the size that it declares`);
}
