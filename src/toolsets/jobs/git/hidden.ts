// Which paths git must not show. A file that had a protected name, or got one later, is the same secret under both.
import { posix } from 'node:path';
import { PLAIN_DIFF, type Repository, whole } from './repository.js';

/** Whether a file, given from the workspace down, is hidden. */
export type Hidden = (path: string) => boolean;

type Rename = [from: string, to: string];

const SCANNED_COMMITS = 5000;
const RENAMES = [...PLAIN_DIFF, '--raw', '-z', '--diff-filter=R'];
/** Git pairs any two empty files as a rename. These start the id of the empty blob, in SHA-1 and SHA-256. */
const EMPTY_BLOB = /^(e69de29|473a0f4)/;

/** The scan of the history is the slow part, and holds until a ref moves. */
let lastScan: { refs: string; renames: Rename[] } | undefined;

/** `comparisons` are arguments of `git diff` whose renames count too, such as those of the diff to be shown. */
export async function findHidden(repository: Repository, ...comparisons: string[][]): Promise<Hidden> {
  const { place, prefix } = repository;
  const renames = [...(await renamesInHistory(repository))];
  for (const sides of [['--cached'], ...comparisons]) {
    for (const rename of await findRenames(repository, ['diff', ...sides])) renames.push(rename);
  }
  const others = new Map<string, string[]>();
  const fromWorkspace = (path: string): string => posix.relative(`/${prefix}`, `/${path}`);
  for (const [from, to] of renames.flatMap(([a, b]): Rename[] => [
    [a, b],
    [b, a],
  ])) {
    const name = fromWorkspace(from);
    others.set(name, [...(others.get(name) ?? []), fromWorkspace(to)]);
  }
  const names = new Set([...others.keys()].filter((name) => place.hides(name, false)));
  // A set's loop also visits what is added meanwhile, so this follows chains of renames.
  for (const name of names) for (const other of others.get(name) ?? []) names.add(other);
  return (path) => names.has(path) || place.hides(path, false);
}

async function renamesInHistory(repository: Repository): Promise<Rename[]> {
  const { stdout } = await repository.run(['show-ref', '--head']);
  const refs = `${repository.place.workspace}\0${stdout}`;
  if (lastScan?.refs === refs) return lastScan.renames;
  // With a filter, git's own count would be of the commits that pass it, and would not bound the work.
  const commits = await whole(repository, ['rev-list', '--all', '--reflog', `--max-count=${SCANNED_COMMITS}`]);
  const command = ['diff-tree', '--stdin', '-r', '--no-commit-id', '--diff-merges=first-parent'];
  const renames = await findRenames(repository, command, Buffer.from(commits));
  lastScan = { refs, renames };
  return renames;
}

async function findRenames(repository: Repository, command: string[], input?: Buffer): Promise<Rename[]> {
  const ask = (likeness: string): Promise<string> =>
    whole(repository, [...command, ...RENAMES, likeness, '--'], { input });
  // A partial clone lacks the old contents, so there only files that were renamed unchanged can be paired.
  const raw = await ask('-M').catch(() => ask('-M100%'));
  return [...raw.matchAll(/:\d+ \d+ (\w+) \w+ R\d+\0([^\0]+)\0([^\0]+)\0/g)].flatMap(
    ([, blob = '', from = '', to = '']): Rename[] => (EMPTY_BLOB.test(blob) ? [] : [[from, to]]),
  );
}
