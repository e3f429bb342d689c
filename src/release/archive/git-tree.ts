import type { GitObject, Repository } from '../git/repository.js';
import { broken } from '../refusals.js';
import { type Entry, type EntryKind, type Listing, MAX_ENTRIES } from './listing.js';

/** Lists every path of a commit. Each tree's hash is checked on the way, so the commit's id proves the listing. */
export async function readTree(repository: Repository, commit: string): Promise<Listing> {
  const root = (await repository.readObject(commit)).body.toString('latin1', 5, 5 + commit.length);
  const folders = await repository.text(['ls-tree', '-r', '-d', '--full-tree', root]);
  const ids = [...folders.matchAll(/^\d+ tree (\w+)\t/gm)].map((match) => match[1] ?? '');
  const trees = await repository.readObjects([root, ...ids]);

  const listing: Listing = new Map();
  const pending = [{ prefix: '', id: root }];
  for (const { prefix, id } of pending) {
    for (const [name, entry] of parseTree(trees.get(id))) {
      const path = prefix + name;
      if (listing.has(path)) throw broken(`The tagged tree holds ${path} twice.`);
      if (listing.size === MAX_ENTRIES) throw broken(`The tagged tree has more than ${MAX_ENTRIES} entries.`);
      listing.set(path, entry);
      if (entry.kind === 'folder') pending.push({ prefix: `${path}/`, id: entry.id });
    }
  }
  return listing;
}

export async function readTreeFile(repository: Repository, tree: Listing, path: string): Promise<Buffer | undefined> {
  const entry = tree.get(path);
  return entry?.kind === 'file' || entry?.kind === 'executable'
    ? (await repository.readObject(entry.id)).body
    : undefined;
}

/** A tree is a run of `MODE NAME\0ID`, with the id in binary. */
function* parseTree(tree: GitObject | undefined): Generator<[string, Entry]> {
  if (tree?.type !== 'tree') throw broken('The tagged commit has a malformed tree.');
  const { id, body } = tree;
  for (let offset = 0; offset < body.length; ) {
    const space = body.indexOf(' ', offset);
    const nul = body.indexOf(0, space);
    if (space < 0 || nul < 0) throw broken(`Tree ${id} is malformed.`);
    const kind = kindOfMode(Number.parseInt(body.toString('latin1', offset, space), 8));
    offset = nul + 1 + id.length / 2;
    yield [body.toString('utf8', space + 1, nul), { kind, id: body.toString('hex', nul + 1, offset) }];
  }
}

function kindOfMode(mode: number): EntryKind {
  const type = mode & 0o170000;
  if (type === 0o040000) return 'folder';
  if (type === 0o120000) return 'symlink';
  if (type === 0o160000) return 'submodule';
  return mode & 0o100 ? 'executable' : 'file';
}
