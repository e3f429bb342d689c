// Which differences from the tree the user has accepted, with --allow-extra and --allow-missing.
import picomatch from 'picomatch';
import { foldCase } from '../../core/base/text/fold-case.js';
import type { Difference } from '../archive/compare.js';
import type { Listing } from '../archive/listing.js';

export type Allowances = { allowExtra?: string[]; allowMissing?: string[] };

/** Never a changed file, and never an extra one that could take the place of a signed file when it is unpacked. */
export function findAllowed(
  faults: Difference[],
  { tree, listing }: { tree: Listing; listing: Listing },
  { allowExtra = [], allowMissing = [] }: Allowances,
): Set<Difference> {
  const [isNamedExtra, isNamedMissing] = [matcherOf(allowExtra), matcherOf(allowMissing)];
  const staysApart = apartFrom(tree, listing);
  const extras = faults.filter(({ change, path }) => change === 'extra' && staysApart(path));
  const named = extras.filter(({ path }) => isNamedExtra(path));
  // A folder comes with the files in it.
  const folders = new Set(named.flatMap(({ path }) => parentsOf(path)));
  return new Set([
    ...named,
    ...extras.filter(({ path }) => folders.has(path)),
    ...faults.filter(({ change, path }) => change === 'missing' && isNamedMissing(path)),
  ]);
}

function matcherOf(globs: string[]): (path: string) => boolean {
  return picomatch(globs.filter(Boolean), { dot: true, nonegate: true });
}

/** A path can reach another through a link or, on some disks, by differing only in case. */
function apartFrom(tree: Listing, listing: Listing): (path: string) => boolean {
  const signed = new Set([...tree.keys()].map(foldCase));
  const notFolders = new Set(
    [...tree, ...listing].flatMap(([path, { kind }]) => (/^(folder|submodule)$/.test(kind) ? [] : foldCase(path))),
  );
  return (path) =>
    /^(file|executable|folder)$/.test(listing.get(path)?.kind ?? '') &&
    !path.startsWith('../') &&
    !signed.has(foldCase(path)) &&
    !parentsOf(foldCase(path)).some((parent) => notFolders.has(parent));
}

function parentsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
