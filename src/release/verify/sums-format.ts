import { posix } from 'node:path';
import { broken } from '../refusals.js';

/** SHA-256 in lower-case hex, by file name. */
export type Sums = Map<string, string>;

const GNU_LINE = /^(?<hash>[0-9a-f]{64})[ \t][ *]?(?<name>.+)$/is;
const BSD_LINE = /^SHA2?-?256 ?\((?<name>.+)\) ?= (?<hash>[0-9a-f]{64})$/is;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', '\\': '\\' };

/** Parses the output of `sha256sum`, `shasum`, BSD's `sha256` or `openssl dgst`. A malformed line is an error. */
export function parseSums(bytes: Buffer, file: string): Sums {
  if (bytes.includes(0)) throw broken(`${file} is UTF-16 or binary, not UTF-8 text.`, 'It must be saved as UTF-8.');
  const sums: Sums = new Map();
  for (const [index, text] of new TextDecoder().decode(bytes).split(/\r?\n/).entries()) {
    const line = text.trimStart();
    if (line === '' || line.startsWith('#')) continue;
    const where = `Line ${index + 1} of ${file}`;
    const { name, hash } = parseLine(line, where);
    if ((sums.get(name) ?? hash) !== hash) throw broken(`${where} gives ${name} a second, different hash.`);
    sums.set(name, hash);
  }
  if (sums.size === 0) throw broken(`${file} is empty: it lists no file.`);
  return sums;
}

function parseLine(line: string, where: string): { name: string; hash: string } {
  const escaped = line.startsWith('\\');
  const body = escaped ? line.slice(1) : line;
  const { name, hash } = (GNU_LINE.exec(body) ?? BSD_LINE.exec(body))?.groups ?? {};
  if (!name || !hash) throw broken(`${where} is not a SHA-256 hash and a file name.`);
  const path = posix.normalize(escaped ? name.replace(/\\([nr\\])/g, (_, char: string) => ESCAPES[char] ?? '') : name);
  if (/^(\/|\.\.(\/|$))/.test(path)) throw broken(`${where} names ${name}, which lies outside the folder.`);
  return { name: path, hash: hash.toLowerCase() };
}
