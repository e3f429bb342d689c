import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { basicEnvironment } from '../../core/os/environment.js';
import { streamProgram } from '../../core/os/run-stream.js';
import type { Compression } from './formats.js';

const CHUNK_BYTES = 256 * 1024;

/** A file's header says how much memory to take, so each program gets a limit. bzip2 never needs more than 4 MB. */
const ARGUMENTS = {
  xz: ['--format=xz', '--memlimit-decompress=256MiB'],
  bzip2: [],
  zstd: ['--memory=256MB'],
};

/** Hands the content of a file to `consume`, piece by piece. What `consume` throws ends the reading. */
export async function decompress(
  path: string,
  compression: Compression | undefined,
  consume: (chunk: Buffer) => void,
): Promise<void> {
  if (compression === 'zstd') await requireZstdFrames(path);
  const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  try {
    if (compression === 'gzip') await gunzip(file, consume);
    else if (compression) await runDecompressor(compression, file, consume);
    else for await (const chunk of file) consume(chunk);
  } finally {
    file.destroy();
  }
}

/** zstd also unpacks any xz or gzip stream that it meets, with no limit on memory. Its listing refuses those. */
async function requireZstdFrames(path: string): Promise<void> {
  const { ok } = await streamProgram({ file: 'zstd', args: ['--list', resolve(path)], env: basicEnvironment() }, []);
  if (!ok) throw new Error('it is not made of whole zstd frames');
}

async function gunzip(file: AsyncIterable<Buffer>, consume: (chunk: Buffer) => void): Promise<void> {
  let refusal: unknown;
  const reading = pipeline(file, createGunzip({ chunkSize: CHUNK_BYTES }), async (chunks: AsyncIterable<Buffer>) => {
    for await (const chunk of chunks) {
      try {
        consume(chunk);
      } catch (error) {
        refusal = error;
        throw error;
      }
    }
  });
  // Throwing out of the loop can make the pipeline report an abort, which would hide the real error.
  await reading.catch((error: unknown) => Promise.reject(refusal ?? error));
}

async function runDecompressor(
  program: keyof typeof ARGUMENTS,
  file: AsyncIterable<Buffer>,
  consume: (chunk: Buffer) => void,
): Promise<void> {
  const args = ['--decompress', '--stdout', ...ARGUMENTS[program]];
  const { ok, stderr } = await streamProgram({ file: program, args, env: basicEnvironment() }, file, consume);
  // bzip2 only warns of data after its stream, which another program might unpack.
  if (!ok || stderr) throw new Error(stderr.replace(/\s+/g, ' ') || `${program} failed`);
}
