import { existsSync, mkdirSync } from 'node:fs';
import { basename, dirname, normalize } from 'node:path';
import { BridgeError } from '../../../core/base/errors.js';
import { realPath } from '../../../core/base/paths.js';
import { clip } from '../../../core/base/text/code-points.js';
import { type Held, withBeneath, withRoot } from '../../../core/os/files/beneath.js';
import { MAX_TEXT_BYTES } from '../../../core/os/files/walk.js';
import { whileEditingNow } from '../../../core/os/flock.js';
import { boolean, type Fields, number, numberOrNull, string } from '../../declare/results.js';
import type { Reach } from '../access.js';
import { originalOf, replaceFile } from '../backups.js';
import { type Change, fingerprint } from '../change.js';
import type { Operator } from '../operator.js';
import {
  diffOf,
  missingFile,
  type Patch,
  patchText,
  readText,
  requireUnchanged,
  requireUnmasked,
} from '../text-edit.js';

export type Page = { path: string; offset: number; limit: number };

export const linesFields = {
  path: string,
  offset: number,
  limit: number,
  content: string,
  total_lines: number,
  file_size: number,
  truncated: boolean,
  next_offset: numberOrNull,
};

const MAX_PAGE_CHARS = 30_000;

/** Lines `offset` to `offset + limit - 1`, or as many of them as fit in a reply. */
export async function readLines(
  operator: Operator,
  { path: asked, offset, limit }: Page,
): Promise<Fields<typeof linesFields>> {
  const path = locateForReading(operator, asked);
  const text = await holding(dirname(path), async (folder) => readText(`${folder.path}/${basename(path)}`));
  const lines = operator.mask((text ?? missingFile(path)).replace(/^\uFEFF/, '')).match(/[^\n]*\n|[^\n]+/g) ?? [];
  let room = MAX_PAGE_CHARS;
  const page = lines.slice(offset - 1, offset - 1 + limit).filter((line, index) => {
    // Count the line as JSON, in which a quote or a tab takes two characters.
    room -= JSON.stringify(line).length - 2;
    return index === 0 || room >= 0;
  });
  const next = offset + page.length;
  const content = clip(page.join(''), MAX_PAGE_CHARS);
  return {
    path,
    offset,
    limit,
    content,
    total_lines: lines.length,
    file_size: Buffer.byteLength(text ?? ''),
    truncated: next <= lines.length || content !== page.join(''),
    next_offset: next <= lines.length ? next : null,
  };
}

/** The bridge's home is closed, but a backup there can be read by whoever may read the file that it was made of. */
function locateForReading({ bridge, access }: Operator, asked: string): string {
  const original = originalOf(bridge.home, normalize(asked));
  // A link that stands in the file's place today says nothing about the file that was there.
  const isBackup = original !== undefined && access.forReading(original) === original;
  return isBackup ? realPath(normalize(asked)) : access.forReading(asked);
}

/** Opens a checked real path without following links, so that a symlink swapped in since cannot redirect it. */
export function holding<T>(path: string, use: (held: Held) => Promise<T>): Promise<T> {
  return withRoot('/', (root) => withBeneath(root, path.slice(1), use));
}

export function planWrite(operator: Operator, args: { path: string; content: string }, reach: Reach): Change {
  const path = operator.access.forWriting(args.path, reach);
  const bytes = Buffer.byteLength(args.content);
  if (bytes > MAX_TEXT_BYTES) {
    throw new BridgeError('limit_exceeded', 'content is larger than 4 MiB.', 'Split it over several files.');
  }
  const before = readText(path);
  const diff = diffOf(basename(path), operator.mask(before ?? ''), args.content);
  return {
    plan: { would_write: true, path, exists: before !== undefined, diff, ...fingerprint('content', args.content) },
    apply() {
      const dirs_created = !existsSync(dirname(path));
      return { path, bytes_written: bytes, dirs_created, backup: save(operator, path, before, args.content) };
    },
  };
}

export function planPatch(operator: Operator, args: Patch & { path: string }, reach: Reach): Change {
  const path = operator.access.forWriting(args.path, reach);
  const before = readText(path) ?? missingFile(path);
  const { text, match_count } = patchText(requireUnmasked(operator.mask, before), args);
  const diff = diffOf(basename(path), before, text);
  return {
    plan: { would_patch: true, path, match_count, diff },
    apply: () => ({ path, match_count, diff, files_modified: [path], backup: save(operator, path, before, text) }),
  };
}

function save(operator: Operator, path: string, before: string | undefined, text: string): string | null {
  // Create the folder first, since taking the lock would create it with private permissions.
  mkdirSync(dirname(path), { recursive: true });
  return whileEditingNow(path, () => {
    requireUnchanged(basename(path), before, readText(path));
    return replaceFile(operator.bridge.home, path, text, 0o644);
  });
}
