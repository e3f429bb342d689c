import { formatSome } from '../refusals.js';
import type { Entry, Listing } from './listing.js';

export type Difference = { path: string; change: 'extra' | 'missing' | 'changed'; detail?: string };

/** Finds extra, missing and changed paths, by kind, executable bit and content. An archive may omit folders. */
export function compareListings(expected: Listing, actual: Listing): Difference[] {
  const differences: Difference[] = [];
  for (const [path, entry] of actual) {
    const wanted = expected.get(path);
    if (!wanted) differences.push({ path, change: 'extra' });
    else if (holdsContent(wanted) ? wanted.kind !== entry.kind : entry.kind !== 'folder') {
      differences.push({ path, change: 'changed', detail: `${entry.kind} in place of ${wanted.kind}` });
    } else if (holdsContent(wanted) && wanted.id !== entry.id) differences.push({ path, change: 'changed' });
  }
  for (const [path, entry] of expected) {
    if (holdsContent(entry) && !actual.has(path)) differences.push({ path, change: 'missing' });
  }
  return differences;
}

export function formatDifference(difference: Difference): string {
  return `${difference.change} ${formatPath(difference)}`;
}

/** The paths by kind of difference, the gravest kind first. */
export function groupDifferences(differences: Difference[]): [Difference['change'], string[]][] {
  return (['changed', 'missing', 'extra'] as const).flatMap((kind) => {
    const paths = differences.filter(({ change }) => change === kind).map(formatPath);
    return paths.length > 0 ? [[kind, paths.sort()]] : [];
  });
}

/** Names up to `shown` paths of each kind, so that many extra files cannot crowd out a changed one. */
export function formatDifferences(differences: Difference[], shown: number): string {
  return groupDifferences(differences)
    .map(([change, paths]) => `${change} ${formatSome(paths, shown)}`)
    .join('; ');
}

function formatPath({ path, detail }: Difference): string {
  return detail ? `${path} (${detail})` : path;
}

export function filesOf(listing: Listing): string[] {
  return [...listing].flatMap(([path, entry]) => (holdsContent(entry) ? path : []));
}

/** Strips the top folder that wraps most archives. Entries outside it get a `../` prefix, so they count as extra. */
export function unwrap(listing: Listing, root: string): Listing {
  if (!root) return listing;
  const inner: Listing = new Map();
  for (const [path, entry] of listing) {
    if (path.startsWith(root)) inner.set(path.slice(root.length), entry);
    else if (`${path}/` !== root || entry.kind !== 'folder') inner.set(`../${path}`, entry);
  }
  return inner;
}

/** The top folder under which most of the tree is found, or '' for an archive that starts at the tree's top. */
export function findWrapper(listing: Listing, tree: Listing): string {
  const matches = new Map([['', countShared(listing, tree)]]);
  for (const path of filesOf(listing)) {
    const top = path.slice(0, path.indexOf('/') + 1);
    if (top && tree.has(path.slice(top.length))) matches.set(top, (matches.get(top) ?? 0) + 1);
  }
  return [...matches].reduce((best, next) => (next[1] > best[1] ? next : best))[0];
}

/** How many of the listing's files have a path that the tree has too. */
export function countShared(listing: Listing, tree: Listing): number {
  return filesOf(listing).filter((path) => tree.has(path)).length;
}

function holdsContent({ kind }: Entry): boolean {
  return kind !== 'folder' && kind !== 'submodule';
}
