// Ripgrep only says which files to cover. The matching is our own, since secrets must be masked before a pattern sees
// the text, and since this search works without ripgrep too.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { BridgeError } from '../../../core/base/errors.js';
import { walkFiles } from '../../../core/os/files/walk.js';
import { ancestorsOf } from '../../../core/workspace/changes/names.js';
import { globMatcher } from '../../../core/workspace/search/glob.js';
import { findFiles, searchFiles } from '../../../core/workspace/search/search.js';
import { listUnignored } from '../../../core/workspace/search/unignored.js';
import type { Operator } from '../operator.js';
import { isFolder } from '../profiles.js';
import { missingFile } from '../text-edit.js';
import { holding } from './files.js';

export type Query = {
  pattern: string;
  target: 'content' | 'files';
  path: string;
  file_glob: string | null;
  limit: number;
  include_ignored: boolean;
};

/** It has `files` or `matches`, as the query's target asks. */
type Hits = {
  files?: string[];
  matches?: { path: string; line: number; content: string }[];
  total_count: number;
  truncated: boolean;
  note?: string;
};

/** `covered` holds the files to search and their folders. Without it, all are searched. */
type Scope = { covered?: Set<string>; note?: string };

const MAX_PATTERN_CHARS = 1000;
const MAX_REPLY_CHARS = 30_000;

export async function search(operator: Operator, query: Query): Promise<Hits> {
  if (query.pattern === '' || query.pattern.length > MAX_PATTERN_CHARS) {
    throw new BridgeError('limit_exceeded', `pattern must have 1 to ${MAX_PATTERN_CHARS} characters.`, 'Correct it.');
  }
  const path = operator.access.forReading(query.path);
  const [folder, single] = isFolder(path) ? [path, undefined] : [dirname(path), basename(path)];
  if (!existsSync(path)) missingFile(path);
  const globs = [query.file_glob, query.target === 'files' ? query.pattern : null].flatMap((glob) =>
    glob ? [globMatcher(glob)] : [],
  );
  const only = (relative: string): boolean => globs.every((matches) => matches(relative));
  const prefix = join(folder, '/');
  const { covered, ...remark } = single === undefined ? await scopeOf(operator, folder, query) : {};
  const skips = (relative: string, inner: boolean): boolean => {
    if (single !== undefined && relative !== single) return true;
    if (covered && !covered.has(relative)) return true;
    const name = relative.slice(relative.lastIndexOf('/') + 1);
    return name === 'node_modules' || operator.access.hides(prefix + relative, inner, name);
  };
  return holding(folder, async (held) => {
    const { pattern, target, limit } = query;
    const walk = walkFiles(held.path, skips);
    if (target === 'files') {
      const { paths, complete } = await findFiles(walk, only);
      const files = fitting(paths.slice(0, limit).map((relative) => prefix + relative));
      return { files, total_count: paths.length, truncated: !complete || paths.length > files.length, ...remark };
    }
    const found = await searchFiles(walk, { pattern: parsePattern(pattern), limit, only, mask: operator.mask });
    const matches = fitting(
      found.matches.map(({ relative, line, text }) => ({ path: prefix + relative, line, content: text })),
    );
    return { matches, total_count: found.total, truncated: !found.complete || found.total > matches.length, ...remark };
  });
}

async function scopeOf({ bridge, access }: Operator, folder: string, { include_ignored }: Query): Promise<Scope> {
  // Whoever keeps Hermes's home in git ignores its logs, and they are what a search there is for.
  if (include_ignored || access.hermesHomeOf(folder)) return {};
  const files = await listUnignored(bridge.home, folder);
  if (!files)
    return { note: 'Ignored files were searched too: ripgrep is not installed, or could not list this folder.' };
  // A folder such as .venv ignores all that it holds, so a caller who names it can only mean those files.
  return files.length > 0 ? { covered: new Set(files.flatMap((file) => [file, ...ancestorsOf(file)])) } : {};
}

/** Plain text stays a string, which is searched without a thread. A leading `(?i)` ignores case, as in ripgrep. */
function parsePattern(pattern: string): string | RegExp {
  if (!/[\\^$.*+?()[\]{}|]/.test(pattern)) return pattern;
  try {
    return pattern.startsWith('(?i)') ? new RegExp(pattern.slice(4), 'i') : new RegExp(pattern);
  } catch {
    const action = 'Put a backslash before each bracket, star or plus that is meant literally.';
    throw new BridgeError('invalid_argument', 'pattern is not a valid regular expression.', action);
  }
}

function fitting<Item>(items: Item[]): Item[] {
  let room = MAX_REPLY_CHARS;
  return items.filter((item) => {
    room -= JSON.stringify(item, null, 6).length;
    return room >= 0;
  });
}
