// Decides which removed line each added one replaces, so that their changed words can be marked.
import { diffArrays } from 'diff';

/** Past these, lines are paired by their places alone, since each may have to be compared with every other. */
const MOST_COMPARED = { lines: 60, chars: 10_000 };
const LEAST_SHARE = 0.6;
const TOKEN = /[\p{L}\p{M}\p{N}_]+|\S/gu;

type Line = { text: string };

/** Lines that are alike go together. Between those, the first goes with the first, and so on. */
export function pairUp<Each extends Line>(removed: Each[], added: Each[]): [Each, Each][] {
  const both = [...removed, ...added];
  const isSmall =
    both.length <= MOST_COMPARED.lines && both.reduce((sum, { text }) => sum + text.length, 0) <= MOST_COMPARED.chars;
  if (!isSmall || removed.length * added.length <= 1) return byPlace(removed, added);
  const tokens = (lines: Line[]): Set<string>[] => lines.map(({ text }) => new Set(text.match(TOKEN)));
  const edits = diffArrays(tokens(removed), tokens(added), { comparator: isAlike });
  const [old, fresh] = [[...removed], [...added]];
  const pairs: [Each, Each][] = [];
  let leftOver: Each[] = [];
  for (const { count, ...edit } of edits) {
    if (edit.removed) leftOver = old.splice(0, count);
    else {
      pairs.push(...byPlace(edit.added ? leftOver : old.splice(0, count), fresh.splice(0, count)));
      leftOver = [];
    }
  }
  return pairs;
}

function byPlace<Each>(removed: Each[], added: Each[]): [Each, Each][] {
  return removed.flatMap((old, index): [Each, Each][] => (added[index] ? [[old, added[index]]] : []));
}

function isAlike(old: Set<string>, fresh: Set<string>): boolean {
  const shared = [...old].filter((token) => fresh.has(token)).length;
  return 2 * shared >= LEAST_SHARE * (old.size + fresh.size);
}
