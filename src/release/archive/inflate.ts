// Inflates the files of a ZIP. Each must be exactly one deflate stream, of the size that it declares: a program that
// unpacks from front to back would read whatever follows that stream as another file.

import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { createInflateRaw, gunzip, inflateRawSync, type Zlib, type ZlibOptions } from 'node:zlib';
import { systemCode } from '../../core/errors.js';
import { MIB } from '../../core/files/sizes.js';
import type { EntrySink } from './listing.js';

export type ZippedFile = { name: string; size: number; crc32: number; sink: EntrySink };

type SmallFile = ZippedFile & { packed: Buffer };

/** What zlib returns when asked for `info`, which its types leave out. */
type Inflated = { buffer: Buffer; engine: Zlib };

const BATCH_BYTES = MIB;
const BATCH_FILES = 1000;
const STREAM_CHUNK_BYTES = 256 * 1024;
const GZIP_HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0]);
const GZIP_MAGIC = GZIP_HEADER.subarray(0, 3);
const GZIP_TRAILER_BYTES = 8;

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
  // A pipeline that is left early reports its own abort in place of the reason.
  await reading.catch((error: unknown) => (size > file.size ? undefined : Promise.reject(error)));
  if (size !== file.size || engine.bytesWritten !== packedSize) throw wrongSize(file);
  file.sink.end();
}

/**
 * Setting zlib up costs as much as inflating a small file does. So small files go to the thread pool in batches, and
 * one batch inflates there while the next is gathered.
 */
export class SmallFiles {
  private gathered: SmallFile[] = [];
  private bytes = 0;
  private running?: { files: SmallFile[]; output: Promise<Buffer | undefined> };

  get full(): boolean {
    return this.bytes >= BATCH_BYTES || this.gathered.length >= BATCH_FILES;
  }

  add({ name, size, crc32, sink }: ZippedFile, packed: Buffer): void {
    const file = { name, size, crc32, sink, packed };
    // The proof in `inflateTogether` does not hold for an empty file.
    if (file.size === 0) deliver(file, inflateAlone(file));
    else this.gathered.push(file);
    this.bytes += Math.max(file.size, file.packed.length);
  }

  /** Starts the batch that has been gathered, and delivers the one before it. */
  async advance(): Promise<void> {
    const previous = this.running;
    this.running = { files: this.gathered, output: inflateTogether(this.gathered) };
    this.gathered = [];
    this.bytes = 0;
    if (!previous) return;
    const output = await previous.output;
    let offset = 0;
    for (const file of previous.files) {
      deliver(file, output ? output.subarray(offset, offset + file.size) : inflateAlone(file));
      offset += file.size;
    }
  }

  async finish(): Promise<void> {
    await this.advance();
    await this.advance();
  }
}

/**
 * Frames the files as the members of one gzip stream, and returns their contents end to end; undefined if in any doubt.
 * With no header in it but ours and all of it consumed, each member ends in a trailer of ours, where zlib checks the
 * size. The sizes then add up only if each file was one member.
 */
async function inflateTogether(files: SmallFile[]): Promise<Buffer | undefined> {
  const stream = Buffer.concat(files.flatMap((file) => [GZIP_HEADER, file.packed, gzipTrailer(file)]));
  if (files.length === 0 || countHeaders(stream) !== files.length) return undefined;
  const size = files.reduce((sum, file) => sum + file.size, 0);
  try {
    const { buffer, engine } = (await promisify(gunzip)(stream, upTo(size))) as unknown as Inflated;
    return buffer.length === size && engine.bytesWritten === stream.length ? buffer : undefined;
  } catch {
    return undefined;
  }
}

function gzipTrailer({ crc32, size }: SmallFile): Buffer {
  const trailer = Buffer.allocUnsafe(GZIP_TRAILER_BYTES);
  trailer.writeUInt32LE(crc32, 0);
  trailer.writeUInt32LE(size, 4);
  return trailer;
}

function countHeaders(stream: Buffer): number {
  let count = 0;
  for (let at = stream.indexOf(GZIP_MAGIC); at >= 0; at = stream.indexOf(GZIP_MAGIC, at + 1)) count++;
  return count;
}

function inflateAlone(file: SmallFile): Buffer {
  try {
    const { buffer, engine } = inflateRawSync(file.packed, upTo(file.size)) as unknown as Inflated;
    if (buffer.length === file.size && engine.bytesWritten === file.packed.length) return buffer;
  } catch (error) {
    if (systemCode(error) !== 'ERR_BUFFER_TOO_LARGE') throw error;
  }
  throw wrongSize(file);
}

/** One output buffer, and an error as soon as the data passes `size`. */
function upTo(size: number): ZlibOptions {
  return { info: true, maxOutputLength: size + 1, chunkSize: Math.max(size + 1, 1024) };
}

function deliver({ sink }: SmallFile, content: Buffer): void {
  sink.write(content);
  sink.end();
}

export function wrongSize({ name }: ZippedFile): Error {
  return new Error(`${name} does not have the size that it declares`);
}
