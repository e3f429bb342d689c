// `$Format:%h$` becomes a short commit id, whose length depends on the clone that made the archive. So do %t and %p.
import { objectFormatOf, startObjectHash } from '../git/repository.js';

/** The shortest abbreviation that git writes. */
const MIN_DIGITS = 4;

/** An export with ids of this length shows where they are abbreviated: one digit short of a full id, such as %H. */
export function telltaleDigits(commit: string): number {
  return commit.length - 1;
}

/** The ids that a substitution can abbreviate: the commit's own, its tree's and its parents'. */
export function idsOfCommit(commit: string, body: Buffer): string[] {
  const [header = ''] = body.toString('latin1').split('\n\n', 1);
  return [commit, ...(header.match(/(?<=^(tree|parent) )[0-9a-f]+$/gm) ?? [])];
}

/** The blob ids that a file has for every length of abbreviation, given its export with `telltaleDigits`. */
export function blobIdsByLength(exported: Buffer, ids: string[]): string[] {
  const [commit = ''] = ids;
  const full = new Map(ids.map((id) => [id.slice(0, -1), id]));
  const abbreviated = new RegExp(ids.map((id) => `${id.slice(0, -1)}(?!${id.at(-1)})`).join('|'), 'g');
  const text = exported.toString('latin1');
  return Array.from({ length: commit.length - MIN_DIGITS + 1 }, (_, more) => {
    const variant = text.replace(abbreviated, (short) => full.get(short)?.slice(0, MIN_DIGITS + more) ?? short);
    return startObjectHash(objectFormatOf(commit), 'blob', variant.length).update(variant, 'latin1').digest('hex');
  });
}
