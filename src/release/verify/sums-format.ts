import { posix } from 'node:path';
import { broken } from '../refusals.js';

/** SHA-256 or SHA-512 in lower-case hex, by file name. The length tells which. */
export type Sums = Map<string, string>;

const HASH = '(?<hash>[0-9a-f]{64}|[0-9a-f]{128})';
const GNU_LINE = new RegExp(`^${HASH}[ \\t][ *]?(?<name>.+)$`, 'is');
const BSD_LINE = new RegExp(`^SHA2?-?(?<bits>256|512) ?\\((?<name>.+)\\) ?= ${HASH}$`, 'is');
/** `sha256sum` writes a dash as the name of its standard input. */
const BARE_LINE = new RegExp(`^${HASH}([ \\t]+\\*?-)?\\s*$`, 'i');
const BITS_IN_NAME = /sha(?:sums)?(256|512)(?!.*(sha(?:sums)?(256|512)|checksums))/is;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', '\\': '\\' };

export function bitsOf(hash: string): number {
  return hash.length * 4;
}

/**
 * Parses the output of `sha256sum`, `sha512sum`, `shasum`, BSD's `sha256` or `openssl dgst`. A malformed line is an
 * error. In a file that lies `beside` one download, a hash needs no name, and names are relative to the file's folder.
 */
export function parseSums(bytes: Buffer, file: string, beside?: string): Sums {
  if (bytes.includes(0)) throw broken(`${file} is UTF-16 or binary, not UTF-8 text.`, 'It must be saved as UTF-8.');
  const bits = BITS_IN_NAME.exec(file)?.[1];
  const sums: Sums = new Map();
  for (const [index, line] of linesOf(bytes).entries()) {
    if (line === '' || line.startsWith('#')) continue;
    const where = `Line ${index + 1} of ${file}`;
    const { name, hash } = parseLine(line, beside) ?? {};
    if (!name || !hash || (bits && bitsOf(hash) !== Number(bits))) {
      throw broken(`${where} is not a SHA-${bits ?? '256 or SHA-512'} hash and a file name.`);
    }
    if (/^(\/|\.\.(\/|$))/.test(name)) throw broken(`${where} names ${name}, which lies outside the folder.`);
    if ((sums.get(name) ?? hash) !== hash) throw broken(`${where} gives ${name} a second, different hash.`);
    sums.set(name, hash);
  }
  if (sums.size === 0) throw broken(`${file} is empty: it lists no file.`);
  return sums;
}

export function hasBareHash(bytes: Buffer): boolean {
  return linesOf(bytes).some((line) => BARE_LINE.test(line));
}

function linesOf(bytes: Buffer): string[] {
  const lines = new TextDecoder().decode(bytes).split(/\r?\n/);
  return lines.map((line) => line.trimStart());
}

function parseLine(line: string, beside?: string): { name: string; hash: string } | undefined {
  const bare = BARE_LINE.exec(line)?.groups?.hash;
  if (bare && beside) return { name: beside, hash: bare.toLowerCase() };
  const escaped = line.startsWith('\\');
  const body = escaped ? line.slice(1) : line;
  const { name, hash, bits } = (GNU_LINE.exec(body) ?? BSD_LINE.exec(body))?.groups ?? {};
  if (!name || !hash || (bits && bitsOf(hash) !== Number(bits))) return undefined;
  const path = posix.normalize(escaped ? name.replace(/\\([nr\\])/g, (_, char: string) => ESCAPES[char] ?? '') : name);
  return { name: beside ? placeBeside(path, beside) : path, hash: hash.toLowerCase() };
}

/** Such a file often names its download by the path that it had on the build machine. */
function placeBeside(path: string, beside: string): string {
  if (posix.basename(path) === posix.basename(beside)) return beside;
  return posix.isAbsolute(path) ? path : posix.join(posix.dirname(beside), path);
}
