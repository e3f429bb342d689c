import { setImmediate as yieldTurn } from 'node:timers/promises';
import { steadyMs } from '../clock.js';
import { clip } from '../text/code-points.js';
import { literalMatcher, type Matcher, patternMatcher } from './matcher.js';
import { type FoundFile, pickFound } from './walk.js';

export type Search = {
  /** A string is taken literally. */
  pattern: string | RegExp;
  /** For a literal pattern. */
  ignoreCase?: boolean;
  limit: number;
  /** Which files to read. Unlike a filter on the walk, it lets other calls in while many are passed over. */
  only?: (relative: string) => boolean;
  /** Applied before matching, so that no pattern can probe what it hides. */
  mask?: (text: string) => string;
};

export type Match = { relative: string; line: number; text: string };

/** `total` counts every matching line. `complete` is false if time ran out before the last file. */
export type SearchResult = { matches: Match[]; total: number; complete: boolean };

type Text = { relative: string; text: string };

const SEARCH_SECONDS = 20;
const MAX_LINE_CHARS = 300;
/** How much is read before other calls are served. */
const TURN = { files: 200, bytes: 500_000 };
/** How much is gathered for the matcher, since each exchange with its thread has a price. */
const BATCH_CHARS = 500_000;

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
    const batch: Text[] = [];
    let chars = 0;
    for (const texts of readInTurns(files, search, matcher)) {
      batch.push(...texts);
      for (const { text } of texts) chars += text.length;
      if (chars >= BATCH_CHARS) {
        await examined;
        examined = examine(batch.splice(0));
        chars = 0;
        // Should reading fail next, nothing would await this batch.
        examined.catch(() => {});
      }
      await yieldTurn();
      result.complete = steadyMs() <= deadline;
      if (!result.complete) break;
    }
    await examined;
    await examine(batch);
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
    if (++seen % TURN.files === 0) await yieldTurn();
    if (steadyMs() > deadline) return { paths, complete: false };
  }
  return { paths, complete: true };
}

/** Only the texts that may match are kept. */
function* readInTurns(files: Iterable<FoundFile>, search: Search, matcher: Matcher): Generator<Text[]> {
  const { only = () => true, mask = (text) => text } = search;
  const decoder = new TextDecoder();
  const texts: Text[] = [];
  let seen = 0;
  let bytesRead = 0;
  const pick = (bytes: Buffer): string | undefined => {
    bytesRead += bytes.length;
    const text = bytes.includes(0) ? '' : mask(decoder.decode(bytes));
    return text && matcher.mayMatch(text) ? text : undefined;
  };
  for (const file of files) {
    const text = only(file.relative) ? pickFound(file, pick) : undefined;
    if (text) texts.push({ relative: file.relative, text });
    if (++seen % TURN.files !== 0 && bytesRead < TURN.bytes) continue;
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
