import { basename, join } from 'node:path';
import { foldCase } from '../../../core/base/text/fold-case.js';
import { searchFiles } from '../../../core/workspace/search/search.js';
import { type Allowed, filesBelow } from './scope.js';

type Found = { path: string; line: number; excerpt: string };

/** The files below a folder whose name holds `query`, in any case. */
export function findFiles(folder: Allowed, query: string, limit: number): { files: string[]; truncated: boolean } {
  const files: string[] = [];
  for (const { relative } of filesBelow(folder)) {
    if (!foldCase(basename(relative)).includes(foldCase(query))) continue;
    if (files.length === limit) return { files, truncated: true };
    files.push(join(folder.name, relative));
  }
  return { files, truncated: false };
}

export async function findText(
  folder: Allowed,
  query: string,
  limit: number,
): Promise<{ matches: Found[]; truncated: boolean }> {
  const { matches, total, complete } = await searchFiles(filesBelow(folder), {
    pattern: query,
    ignoreCase: true,
    limit,
  });
  return {
    matches: matches.map(({ relative, line, text }) => ({ path: join(folder.name, relative), line, excerpt: text })),
    truncated: total > limit || !complete,
  };
}
