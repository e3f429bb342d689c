import { BridgeError } from '../../base/errors.js';
import type { Recorded, State } from '../changes/entry.js';
import type { LiveTree } from '../changes/live.js';
import type { RawPath } from '../changes/names.js';
import { hashOf, readLive, readStored } from '../changes/packs.js';

/** What is at a path, in a record, a workspace or a repository. Its bytes are read only when they are needed. */
export type Version = NonNullable<State> & { read: () => Buffer };

export function inMemory({ type, mode }: Pick<Version, 'type' | 'mode'>, bytes: Buffer): Version {
  return { type, mode, content: { hash: hashOf([bytes]) }, read: () => bytes };
}

export function stored(folder: string, entry: Recorded | undefined): Version | undefined {
  const damaged = (): BridgeError =>
    new BridgeError('storage_error', "The draft's record is damaged.", 'Discard the draft, and start a new one.');
  return entry && lazy(entry, () => (entry.content ? readStored(folder, entry.content) : []), damaged);
}

export function live(tree: LiveTree, path: RawPath): Version | undefined {
  const state = tree.state(path);
  const type = state?.type === 'symlink' ? 'symlink' : 'file';
  const changed = (): BridgeError =>
    new BridgeError('conflict', 'Nothing was changed: a file was edited while it was being merged.', 'Try again.');
  return state && lazy(state, () => (state.content ? readLive(tree.locate(path), type, Infinity) : []), changed);
}

function lazy(
  { type, mode, content }: NonNullable<State>,
  open: () => Iterable<Buffer>,
  mismatch: () => Error,
): Version {
  const read = (): Buffer => {
    const bytes = Buffer.concat(Array.from(open(), (piece) => Buffer.from(piece)));
    if (content && hashOf([bytes]) !== content.hash) throw mismatch();
    return bytes;
  };
  return { type, mode, content, read };
}

/** As git decides it. */
export function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, 8000).includes(0);
}
