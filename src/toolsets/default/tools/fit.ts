import { countChars, sliceChars } from '../../../core/base/text/code-points.js';
import { fitsReply, largestReply } from '../../declare/reply-size.js';

/** The parts of a result that may be shortened, since a caller can page each in full through its own `view`. */
type Extras = { answer: string | null; answer_truncated: boolean; changes?: Lists | null };
type Lists = {
  files: unknown[];
  files_truncated: boolean;
  not_covered: { paths: unknown[]; truncated: boolean };
};

/**
 * Makes a result fit in a reply. The answer and the lists of paths are shortened first, so that the page keeps the size
 * asked for. The page is shortened only if it is too long by itself after JSON escaping.
 */
export function fitPage<Result extends Extras>(pageChars: number, build: (pageChars: number) => Result): Result {
  return shrinkExtras(build(pageChars)) ?? largestReply(pageChars, build);
}

/** Halves the answer and the lists of paths until the result fits. Undefined if it does not fit without them. */
function shrinkExtras<Result extends Extras>(result: Result): Result | undefined {
  if (fitsReply(result)) return result;
  const { answer, changes } = result;
  if (!answer && !changes?.files.length && !changes?.not_covered.paths.length) return undefined;
  return shrinkExtras({
    ...result,
    ...(answer && { answer: sliceChars(answer, 0, Math.floor(countChars(answer) / 2)), answer_truncated: true }),
    ...(changes && { changes: halveLists(changes) }),
  });
}

function halveLists(changes: Lists): Lists {
  const { files, not_covered: uncovered } = changes;
  return {
    ...changes,
    files: firstHalf(files),
    files_truncated: changes.files_truncated || files.length > 0,
    not_covered: {
      ...uncovered,
      paths: firstHalf(uncovered.paths),
      truncated: uncovered.truncated || uncovered.paths.length > 0,
    },
  };
}

function firstHalf(items: unknown[]): unknown[] {
  return items.slice(0, Math.floor(items.length / 2));
}
