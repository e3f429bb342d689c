import { setImmediate as yieldTurn } from 'node:timers/promises';
import { steadyMs } from '../../base/clock.js';
import { clip } from '../../base/text/code-points.js';
import { type FoundFile, readFound } from '../../os/files/walk.js';
import { literalMatcher, patternMatcher } from './matcher.js';

export type Search = {
  /** A string is taken literally. */
  pattern: string | RegExp;
  /** For a literal pattern. */
  ignoreCase?: boolean;
  limit: number;
  /** Which files to read. Filtering here, and not in the walk, lets the server answer other calls during a long search. */
  only?: (relative: string) => boolean;
  /** Hides secrets in a file's text. It runs before matching, so that no pattern can be used to guess them. */
  mask?: (text: string) => string;
};

export type Match = { relative: string; line: number; text: string };

/** `total` counts every matching line. `complete` is false if time ran out before the last file. */
export type SearchResult = { matches: Match[]; total: number; complete: boolean };

type Text = { relative: string; text: string };

const SEARCH_SECONDS = 20;
const MAX_LINE_CHARS = 300;
/** How much is read before other calls are served. */
const BATCH = { files: 200, bytes: 500_000 };

/** Finds the lines that match in text files. */
export async function searchFiles(files: Iterable<FoundFile>, search: Search): Promise<SearchResult> {
  const { pattern, ignoreCase = false, limit } = search;
  const matcher = typeof pattern === 'string' ? literalMatcher(pattern, ignoreCase) : patternMatcher(pattern);
  const result: SearchResult = { matches: [], total: 0, complete: true };
  const deadline = steadyMs() + SEARCH_SECONDS * 1000;
  const examine = async (batch: Text[]): Promise<void> =>
    collect(result, batch, await matcher.match(batch.map(({ text }) => text)), limit);
  try {
    // The next batch is read while the matcher's thread works on this one.
    let examined = Promise.resolve();
    for (const batch of readInBatches(files, search)) {
      await examined;
      examined = examine(batch);
      // If reading the next batch throws, nothing awaits this one, and its failure must not crash the process.
      examined.catch(() => {});
      await yieldTurn();
      result.complete = steadyMs() <= deadline;
      if (!result.complete) break;
    }
    await examined;
    return result;
  } finally {
    matcher.close();
  }
}

/** The paths of the files that `accepts`, under the same time limit. */
export async function findFiles(
  files: Iterable<FoundFile>,
  accepts: (relative: string) => boolean,
): Promise<{ paths: string[]; complete: boolean }> {
  const deadline = steadyMs() + SEARCH_SECONDS * 1000;
  const paths: string[] = [];
  let seen = 0;
  for (const { relative } of files) {
    if (accepts(relative)) paths.push(relative);
    if (++seen % BATCH.files === 0) await yieldTurn();
    if (steadyMs() > deadline) return { paths, complete: false };
  }
  return { paths, complete: true };
}

function* readInBatches(files: Iterable<FoundFile>, search: Search): Generator<Text[]> {
  const { only = () => true, mask = (text) => text } = search;
  const decoder = new TextDecoder();
  const texts: Text[] = [];
  let seen = 0;
  let bytesRead = 0;
  for (const file of files) {
    const bytes = only(file.relative) ? readFound(file) : undefined;
    bytesRead += bytes?.length ?? 0;
    if (bytes && !bytes.includes(0)) texts.push({ relative: file.relative, text: mask(decoder.decode(bytes)) });
    if (++seen % BATCH.files !== 0 && bytesRead < BATCH.bytes) continue;
    yield texts.splice(0);
    bytesRead = 0;
  }
  yield texts;
}

function collect(result: SearchResult, batch: Text[], found: number[][], limit: number): void {
  for (const [position, { relative, text }] of batch.entries()) {
    const indexes = found[position] ?? [];
    result.total += indexes.length;
    const shown = indexes.slice(0, limit - result.matches.length);
    const lines = shown.length > 0 ? text.split(/\r?\n/) : [];
    for (const index of shown) {
      result.matches.push({ relative, line: index + 1, text: clip(lines[index] ?? '', MAX_LINE_CHARS) });
    }
  }
}
