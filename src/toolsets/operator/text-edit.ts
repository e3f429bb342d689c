// Reading, patching and comparing the text of one file.
import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync } from 'node:fs';
import { basename } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { BridgeError } from '../../core/base/errors.js';
import { clip } from '../../core/base/text/code-points.js';
import { refuseHardLinks } from '../../core/os/files/beneath.js';
import { MAX_TEXT_BYTES, readFound } from '../../core/os/files/walk.js';

export type Patch = { old_string: string; new_string: string; replace_all?: boolean };

const MAX_DIFF_CHARS = 20_000;
const DIFF_TIMEOUT_MS = 1000;

/** The text exactly as saved, a BOM included; undefined if there is no such file. A symlink is refused. */
export function readText(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const name = basename(path);
  const bytes = readFound({ relative: name, path });
  if (bytes && !bytes.includes(0) && isUtf8(bytes)) return bytes.toString();
  const stats = lstatSync(path);
  if (stats.size > MAX_TEXT_BYTES) {
    throw new BridgeError('limit_exceeded', `${name} is larger than 4 MiB.`, 'Ask an agent for the part you need.');
  }
  refuseHardLinks(stats);
  const action = 'Name a UTF-8 text file. hermes_search_files with target "files" lists a folder.';
  throw new BridgeError('invalid_argument', `${name} is not a readable text file.`, action);
}

export function missingFile(path: string): never {
  throw new BridgeError('not_found', `There is no file ${basename(path)} there.`, 'Find it with hermes_search_files.');
}

/** Replaces a text that occurs exactly once, or every time with `replace_all`. */
export function patchText(text: string, patch: Patch): { text: string; match_count: number } {
  const { old_string, new_string } = withLineEndsOf(text, patch);
  const parts = text.split(old_string);
  const match_count = checkMatches(parts.length - 1, patch);
  const growth = Buffer.byteLength(new_string) - Buffer.byteLength(old_string);
  if (Buffer.byteLength(text) + match_count * growth > MAX_TEXT_BYTES) {
    throw new BridgeError('limit_exceeded', 'The patched file would be larger than 4 MiB.', 'Make a smaller change.');
  }
  return { text: parts.join(new_string), match_count };
}

export function checkMatches(count: number, { old_string, replace_all }: Patch): number {
  if (old_string === '') throw new BridgeError('invalid_argument', 'old_string is empty.', 'Give the text to replace.');
  if (count === 0) {
    throw new BridgeError('not_found', 'old_string does not occur.', 'Read the file, and copy the text exactly.');
  }
  if (count === 1 || replace_all) return count;
  throw new BridgeError('conflict', `old_string occurs ${count} times.`, 'Include more of the text around it.');
}

/** Refuses a file that holds a secret: patches could guess the secret, or alter it so that it is no longer masked. */
export function requireUnmasked(mask: (text: string) => string, text: string): string {
  if (mask(text) === text) return text;
  throw new BridgeError(
    'policy_denied',
    "The file holds one of Hermes's secrets.",
    'The owner must take it out first.',
  );
}

/** Converts the patch to CRLF for a CRLF file, since models always write LF. */
export function withLineEndsOf(text: string, patch: Patch): Patch {
  if (!text.includes('\r\n') || /(?<!\r)\n/.test(text)) return patch;
  const convert = (part: string): string => part.replace(/\r?\n/g, '\r\n');
  return { ...patch, old_string: convert(patch.old_string), new_string: convert(patch.new_string) };
}

export function diffOf(name: string, before: string, after: string, context = 3): string {
  const options = { context, timeout: DIFF_TIMEOUT_MS, headerOptions: FILE_HEADERS_ONLY };
  const diff = createTwoFilesPatch(`a/${name}`, `b/${name}`, before, after, undefined, undefined, options);
  return clip(diff ?? 'The two texts differ too much for a diff.', MAX_DIFF_CHARS);
}

/** Throws if the file has changed since the plan read it. Hermes takes no lock on most of its files. */
export function requireUnchanged(name: string, planned: string | undefined, now: string | undefined): void {
  if (planned === now) return;
  throw new BridgeError('conflict', `${name} changed meanwhile, so it was left alone.`, 'Call again.');
}
