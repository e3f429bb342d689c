import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { BridgeError } from '../../../core/base/errors.js';
import { walkFiles } from '../../../core/os/files/walk.js';
import { globMatcher } from '../../../core/workspace/search/glob.js';
import { findFiles, searchFiles } from '../../../core/workspace/search/search.js';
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
};

/** It has `files` or `matches`, as the query's target asks. */
type Hits = {
  files?: string[];
  matches?: { path: string; line: number; content: string }[];
  total_count: number;
  truncated: boolean;
};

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
  const skips = (relative: string, inner: boolean): boolean => {
    if (single !== undefined && relative !== single) return true;
    const name = relative.slice(relative.lastIndexOf('/') + 1);
    return name === 'node_modules' || operator.access.hides(prefix + relative, inner, name);
  };
  return holding(folder, async (held) => {
    const { pattern, target, limit } = query;
    const walk = walkFiles(held.path, skips);
    if (target === 'files') {
      const { paths, complete } = await findFiles(walk, only);
      const files = fitting(paths.slice(0, limit).map((relative) => prefix + relative));
      return { files, total_count: paths.length, truncated: !complete || paths.length > files.length };
    }
    const found = await searchFiles(walk, { pattern: parsePattern(pattern), limit, only, mask: operator.mask });
    const matches = fitting(
      found.matches.map(({ relative, line, text }) => ({ path: prefix + relative, line, content: text })),
    );
    return { matches, total_count: found.total, truncated: !found.complete || found.total > matches.length };
  });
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
