// Pairs deleted files with added ones. As in git, a pair is a rename if at least half of its content is the same.
import { basename } from 'node:path';
import { MIB } from '../../base/text/sizes.js';
import type { Change } from '../changes/compare.js';

/** Past these, only files with equal content are paired, since the work grows with the product of the two lists. */
const MOST_COMPARED = { files: 1000, bytes: 16 * MIB };
const LEAST_SHARE = 0.5;

type Read<File> = (file: File, side: 'before' | 'after') => Buffer | undefined;

/** Gives the deleted file for each added one that has one. */
export function pairRenames<File extends Change>(files: File[], read: Read<File>): Map<File, File> {
  const usable = files.filter((file) => !file.protected);
  const holdsBytes = (side: Change['before']): boolean => side?.type === 'file' && Boolean(side.content?.size);
  const deleted = new Set(usable.filter(({ before, after }) => !after && holdsBytes(before)));
  const added = new Set(usable.filter(({ before, after }) => !before && holdsBytes(after)));
  const pairs = new Map<File, File>();
  const pair = (to: File, from: File | undefined): void => {
    if (!from || !added.has(to) || !deleted.delete(from)) return;
    added.delete(to);
    pairs.set(to, from);
  };
  // Among equal files, those that keep their name go together.
  for (const nameOf of [(file: File) => basename(file.path), () => '']) {
    const keyOf = (file: File): string => `${(file.before ?? file.after)?.content?.hash} ${nameOf(file)}`;
    const equal = new Map<string, File[]>();
    for (const file of deleted) append(equal, keyOf(file), file);
    for (const file of added) pair(file, equal.get(keyOf(file))?.pop());
  }
  const texts = (among: Set<File>): File[] => [...among].filter(({ lines }) => lines);
  for (const { to, from } of rankSimilar(texts(deleted), texts(added), read)) pair(to, from);
  return pairs;
}

/** The most similar pairs come first. */
function rankSimilar<File extends Change>(
  deleted: File[],
  added: File[],
  read: Read<File>,
): { from: File; to: File }[] {
  const sizeOf = ({ before, after }: File): number => (before ?? after)?.content?.size ?? 0;
  const bytes = [...deleted, ...added].reduce((sum, file) => sum + sizeOf(file), 0);
  const tooMany = Math.max(deleted.length, added.length) > MOST_COMPARED.files || bytes > MOST_COMPARED.bytes;
  if (deleted.length === 0 || added.length === 0 || tooMany) return [];
  const holders = new Map<string, { from: File; weight: number }[]>();
  for (const from of deleted) {
    for (const [line, weight] of weighLines(read(from, 'before'))) append(holders, line, { from, weight });
  }
  const candidates = added.flatMap((to) => {
    const shared = new Map<File, number>();
    for (const [line, own] of weighLines(read(to, 'after'))) {
      for (const { from, weight } of holders.get(line) ?? []) {
        shared.set(from, (shared.get(from) ?? 0) + Math.min(own, weight));
      }
    }
    return [...shared]
      .map(([from, common]) => ({ from, to, share: common / Math.max(sizeOf(from), sizeOf(to)) }))
      .filter(({ share }) => share >= LEAST_SHARE);
  });
  return candidates.sort((a, b) => b.share - a.share);
}

/** How many bytes of a text each distinct line accounts for. */
function weighLines(text: Buffer | undefined): Map<string, number> {
  const weights = new Map<string, number>();
  for (const line of text?.toString('latin1').split(/(?<=\n)/) ?? []) {
    weights.set(line, (weights.get(line) ?? 0) + line.length);
  }
  return weights;
}

function append<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
