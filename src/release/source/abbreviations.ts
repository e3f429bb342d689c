// `$Format:%h$` becomes a short commit id, whose length depends on the clone that made the archive. So do %t and %p.
import { objectFormatOf, startObjectHash } from '../git/repository.js';

/** The shortest abbreviation that git writes. */
const MIN_DIGITS = 4;

/** Each further digit is needed a sixteenth as often. */
const ADDED_DIGITS = [1, 2];

/** An export with ids of this length shows where they are abbreviated: one digit short of a full id, such as %H. */
export function telltaleDigits(commit: string): number {
  return commit.length - 1;
}

/** The ids that a substitution can abbreviate: the commit's own, its tree's and its parents'. */
export function idsOfCommit(commit: string, body: Buffer): string[] {
  const [header = ''] = body.toString('latin1').split('\n\n', 1);
  return [commit, ...(header.match(/(?<=^(tree|parent) )[0-9a-f]+$/gm) ?? [])];
}

/** Whether some choice of lengths gives a file the id `blob`, given its export with `telltaleDigits`. */
export function canAbbreviateTo(blob: string, exported: Buffer, ids: string[]): boolean {
  const [commit = ''] = ids;
  const full = new Map(ids.map((id) => [id.slice(0, -1), id]));
  const abbreviated = new RegExp(ids.map((id) => `${id.slice(0, -1)}(?!${id.at(-1)})`).join('|'), 'g');
  const text = exported.toString('latin1');
  for (const digitsOf of choicesOfLengths([...new Set(text.match(abbreviated))], commit.length)) {
    const variant = text.replace(abbreviated, (short) => full.get(short)?.slice(0, digitsOf(short)) ?? short);
    const hash = startObjectHash(objectFormatOf(commit), 'blob', variant.length).update(variant, 'latin1');
    if (hash.digest('hex') === blob) return true;
  }
  return false;
}

/** Git gives all ids the same length, but lengthens one that another object in the clone starts with too. */
function* choicesOfLengths(shown: string[], fullDigits: number): Generator<(id: string) => number> {
  for (let usual = MIN_DIGITS; usual <= fullDigits; usual++) {
    yield () => usual;
    for (const ambiguous of shown) {
      for (const more of ADDED_DIGITS) yield (id) => (id === ambiguous ? usual + more : usual);
    }
  }
}
