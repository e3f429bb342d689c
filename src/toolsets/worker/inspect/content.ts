// Inspects one open file, in memory that does not grow with the file's size.

import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { extname } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { lookup } from 'mrmime';
import { sliceChars } from '../../../core/base/text/code-points.js';
import { MIB } from '../../../core/base/text/sizes.js';
import { sha256File } from '../../../core/os/files/digest.js';
import type { Allowed } from './scope.js';

export type Metadata = {
  path: string;
  size: number;
  /** A string, since it is too large for a JSON number to hold exactly. */
  mtime_ns: string;
  extension: string;
  mime_guess: string | null;
  magic_hex: string;
  entropy_first_4k: number;
  sha256: string;
};

export const MAX_SCAN_BYTES: number = 64 * MIB;

const MAX_STRING_CHARS = 300;
const MAX_BYTES_PER_CHAR = 4;

export function readSlice(file: Allowed, offset: number, length: number): Promise<Buffer> {
  return buffer(createReadStream(file.path, { start: offset, end: offset + length - 1 }));
}

export async function readExcerpt(file: Allowed, maxChars: number): Promise<{ text: string; truncated: boolean }> {
  const start = new TextDecoder().decode(await readSlice(file, 0, (maxChars + 2) * MAX_BYTES_PER_CHAR));
  const text = sliceChars(start, 0, maxChars);
  return { text, truncated: text.length < start.length };
}

export async function readMetadata(file: Allowed, signal?: AbortSignal): Promise<Metadata> {
  const head = await readSlice(file, 0, 4096);
  const extension = extname(file.name).toLowerCase();
  return {
    path: file.name,
    size: file.stats.size,
    mtime_ns: String((await stat(file.path, { bigint: true })).mtimeNs),
    extension,
    mime_guess: lookup(extension) ?? null,
    magic_hex: head.toString('hex', 0, 16),
    entropy_first_4k: entropyOf(head),
    sha256: await sha256File(file.path, signal),
  };
}

/** Runs of four or more printable ASCII characters. */
export async function readStrings(file: Allowed, limit: number): Promise<{ strings: string[]; truncated: boolean }> {
  const strings: string[] = [];
  const keep = (runs: string[]): void => {
    for (const run of runs) if (run.length >= 4) strings.push(run.slice(0, MAX_STRING_CHARS));
  };
  let unfinished = '';
  for await (const chunk of createReadStream(file.path, { encoding: 'latin1', end: MAX_SCAN_BYTES - 1 })) {
    const runs = (unfinished + chunk).split(/[^ -~]+/);
    unfinished = runs.pop()?.slice(0, MAX_STRING_CHARS) ?? '';
    keep(runs);
    if (strings.length > limit) break;
  }
  keep([unfinished]);
  return { strings: strings.slice(0, limit), truncated: strings.length > limit || file.stats.size > MAX_SCAN_BYTES };
}

/** Shannon entropy, in bits for each byte. */
function entropyOf(bytes: Buffer): number {
  const counts = new Map<number, number>();
  for (const byte of bytes) counts.set(byte, (counts.get(byte) ?? 0) + 1);
  const shares = [...counts.values()].map((count) => count / bytes.length);
  return Number(shares.reduce((sum, share) => sum - share * Math.log2(share), 0).toFixed(4));
}
