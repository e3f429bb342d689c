// A git tree, a ZIP and a tar all become the same kind of listing, so the comparison needs no format's details.
import { MIB } from '../../core/base/text/sizes.js';
import { type ObjectFormat, startObjectHash } from '../git/repository.js';

export const MAX_ENTRIES = 200_000;
const MAX_UNPACKED_BYTES = 2048 * MIB;
const MAX_NAME_BYTES = 32 * MIB;
const MAX_KEPT_BYTES = MIB;

/** `special` is what git cannot hold: a hard link, a device, a set-user-id program. */
export type EntryKind = 'file' | 'executable' | 'symlink' | 'folder' | 'submodule' | 'special';

/** `id` is the git blob id of the content, or of a symlink's target. */
export type Entry = { kind: EntryKind; id: string };

export type Listing = Map<string, Entry>;

/** Receives an entry's content. A chunk's memory may be reused after `write` returns, so copy anything you keep. */
export type EntrySink = { write: (chunk: Buffer) => void; end: () => void };

export function kindOfFile(mode: number): EntryKind {
  if (mode & 0o6000) return 'special';
  return mode & 0o100 ? 'executable' : 'file';
}

export function requireWithinLimits(entries: number, unpackedBytes: number): void {
  if (entries > MAX_ENTRIES) throw new Error(`it has more than ${MAX_ENTRIES} entries, which is the limit`);
  if (unpackedBytes > MAX_UNPACKED_BYTES) {
    throw new Error(`it unpacks to more than ${MAX_UNPACKED_BYTES / MIB / 1024} GiB, which is the limit`);
  }
}

/** What was found in an archive. Content is hashed and then dropped, except for the files named in `keep`. */
export class ArchiveContents {
  readonly listing: Listing = new Map();
  readonly kept = new Map<string, Buffer>();
  /** The ZIP comment or global pax comment, where `git archive` notes the commit. */
  comment = '';
  private nameBytes = 0;
  private readonly keep: Set<string>;

  constructor(
    private readonly format: ObjectFormat,
    keep: string[],
  ) {
    this.keep = new Set(keep);
  }

  add(name: string, kind: EntryKind, size: number): EntrySink {
    const path = this.admit(name, kind);
    const entry = { kind, id: '' };
    if (path) this.listing.set(path, entry);
    const hash = startObjectHash(this.format, 'blob', size);
    const chunks: Buffer[] | undefined = size <= MAX_KEPT_BYTES && this.keep.has(path) ? [] : undefined;
    return {
      write: (chunk) => {
        hash.update(chunk);
        chunks?.push(Buffer.from(chunk));
      },
      end: () => {
        entry.id = hash.digest('hex');
        if (chunks) this.kept.set(path, Buffer.concat(chunks));
      },
    };
  }

  private admit(name: string, kind: EntryKind): string {
    this.nameBytes += name.length;
    if (this.nameBytes > MAX_NAME_BYTES) throw new Error(`its names pass the limit of ${MAX_NAME_BYTES / MIB} MiB`);
    requireWithinLimits(this.listing.size + 1, 0);
    if (kind === 'folder' && /^\.\/?$/.test(name)) return '';
    const path = name.replace(/^\.\//, '').replace(/\/$/, '');
    if (/(^|\/)\.{0,2}(\/|$)/.test(path)) throw new Error(`the name ${name} is not a plain path inside the archive`);
    if (this.listing.has(path)) throw new Error(`it holds ${path} twice`);
    return path;
  }
}
