import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { MIB } from '../../core/base/text/sizes.js';
import { broken } from '../refusals.js';
import type { Asset } from './assets.js';
import type { SumsList } from './sums-files.js';
import { bitsOf } from './sums-format.js';

/** Throws unless a file has the hash that each of `lists` gives it. Returns its SHA-256, from the same reading. */
export async function verifyHashes(folder: string, name: string, lists: SumsList[]): Promise<string> {
  const claims = lists.map((list) => ({ list: list.name, listed: list.sums.get(name) ?? '' }));
  const sizes = new Set([256, ...claims.map(({ listed }) => bitsOf(listed))]);
  const hashes = [...sizes].map((bits) => ({ bits, hash: createHash(`sha${bits}`) }));
  for await (const chunk of readChunks(folder, name)) for (const { hash } of hashes) hash.update(chunk);
  const found = new Map(hashes.map(({ bits, hash }) => [bits, hash.digest('hex')]));
  for (const { list, listed } of claims) {
    const actual = found.get(bitsOf(listed));
    if (actual !== listed) throw broken(`${name} has SHA-${bitsOf(listed)} ${actual}, but ${list} lists ${listed}.`);
  }
  return found.get(256) ?? '';
}

/** Reads an asset for its signature. `bridge upgrade` relies on the hash, so both must be of the same bytes. */
export async function* readAgain(folder: string, { name, sha256 }: Asset): AsyncIterable<Buffer> {
  const hash = createHash('sha256');
  for await (const chunk of readChunks(folder, name)) {
    hash.update(chunk);
    yield chunk;
  }
  if (hash.digest('hex') !== sha256) throw broken(`${name} changed while it was checked.`, 'Let the download finish.');
}

function readChunks(folder: string, name: string): AsyncIterable<Buffer> {
  return createReadStream(join(folder, name), { highWaterMark: MIB });
}
