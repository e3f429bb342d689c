// Content lives in packs: files of joined bytes that never change once written. A snapshot hard-links every pack that
// it uses, so the filesystem counts the references, and no lock is needed.
//
// The pool holds one more link to each pack, named after its bytes. That is how snapshots of any workspace, even ones
// taken at the same time, come to share equal packs. The pool only saves room: no record needs it to be read.
import { createHash, hash as hashAtOnce, randomUUID } from 'node:crypto';
import { linkSync, readdirSync, readlinkSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { allEnded } from '../../base/all-ended.js';
import { succeeds } from '../../base/attempt.js';
import type { Content } from './entry.js';
import { readPieces, syncFile, Writer } from './streams.js';

/** How many bytes of each pack a snapshot uses. */
export type PackUse = Record<string, number>;

/** A file of this size gets a pack to itself. Smaller ones are bundled, since each pack costs a wait for the disk. */
const OWN_PACK_BYTES = 256 * 1024;
const MAX_BUNDLED_FILES = 512;
/** Each pack that waits for the disk holds a file open. */
const MAX_SEALING = 16;

const [HASH, HASH_FORM] = ['sha256', 'base64url'] as const;

export class Packs {
  readonly use: PackUse = {};
  private bundle: { pack: NewPack; contents: Map<string, Content> } | undefined;
  /** Holds one file at a time, which spares the allocation of a buffer for each. */
  private readonly smallFile = Buffer.allocUnsafe(OWN_PACK_BYTES);
  private readonly inherited = new Map<string, boolean>();
  /** Packs go to disk while the next files are read. */
  private readonly sealing: Promise<void>[] = [];

  constructor(
    private readonly folder: string,
    private readonly pool: string,
    private readonly earlier?: { folder: string; packs: PackUse },
  ) {}

  add(pieces: Iterable<Buffer>, size: number): Content {
    return this.count(size < OWN_PACK_BYTES ? this.addToBundle(pieces) : this.addAlone(pieces));
  }

  /** Reuses content that the earlier snapshot stored, if its pack is still there and worth keeping. */
  share(content: Content): Content | undefined {
    if (!this.inherited.has(content.pack)) this.inherited.set(content.pack, this.link(content.pack));
    return this.inherited.get(content.pack) ? this.count(content) : undefined;
  }

  /** Await it now and then between files, so that they are not added faster than the disk takes them. */
  async catchUp(): Promise<void> {
    while (this.sealing.length > MAX_SEALING) await this.sealing.shift();
  }

  /** Returns once every pack is on disk. */
  async close(): Promise<void> {
    this.endBundle();
    await allEnded(this.sealing);
  }

  private endBundle(): void {
    const { bundle } = this;
    this.bundle = undefined;
    if (bundle) this.seal(bundle.pack, `${hashOf([Buffer.from([...bundle.contents.keys()].join())])}.bundle`);
  }

  private seal(pack: NewPack, poolName: string): void {
    const sealed = pack.seal(poolName);
    // A failure is thrown later, by `catchUp` or `close`.
    sealed.catch(() => {});
    this.sealing.push(sealed);
  }

  private addAlone(pieces: Iterable<Buffer>): Content {
    const pack = new NewPack(this.folder, this.pool);
    let hash: string;
    try {
      hash = hashOf(pieces, (bytes) => pack.writer.write(bytes));
    } catch (error) {
      pack.writer.close({ durable: false });
      throw error;
    }
    this.seal(pack, `${hash}.file`);
    return { hash, pack: pack.name, offset: 0, size: pack.writer.size };
  }

  private addToBundle(pieces: Iterable<Buffer>): Content {
    let size = 0;
    for (const piece of pieces) size += piece.copy(this.smallFile, size);
    const bytes = this.smallFile.subarray(0, size);
    const hash = hashAtOnce(HASH, bytes, HASH_FORM);
    this.bundle ??= { pack: new NewPack(this.folder, this.pool), contents: new Map() };
    const { pack, contents } = this.bundle;
    const content = contents.get(hash) ?? { hash, pack: pack.name, offset: pack.writer.size, size };
    if (!contents.has(hash)) pack.writer.write(bytes);
    contents.set(hash, content);
    // One hash in 64 starts with A. Ending a bundle there, and not at a fixed count, means that an added file changes only
    // its own bundle, so copies of a project can share the others.
    if (hash.startsWith('A') || contents.size === MAX_BUNDLED_FILES) this.endBundle();
    return content;
  }

  private link(pack: string): boolean {
    if (!this.earlier) return false;
    const source = join(this.earlier.folder, pack);
    try {
      // A pack of which less than half is in use is not reused, so that pruning can free it.
      if ((this.earlier.packs[pack] ?? 0) * 2 < statSync(source).size) return false;
      linkSync(source, join(this.folder, pack));
      return true;
    } catch {
      // Pruned just now, or a filesystem without hard links: the files are read again.
      return false;
    }
  }

  private count(content: Content): Content {
    this.use[content.pack] = (this.use[content.pack] ?? 0) + content.size;
    return content;
  }
}

class NewPack {
  readonly name = `${randomUUID().slice(0, 13)}.pack`;
  readonly writer: Writer;
  private readonly file: string;

  constructor(
    folder: string,
    private readonly pool: string,
  ) {
    this.file = join(folder, this.name);
    this.writer = new Writer(this.file);
  }

  /** Finishes the pack. An equal one in the pool replaces it; otherwise it is synced to disk and added to the pool. */
  async seal(poolName: string): Promise<void> {
    const pooled = join(this.pool, poolName);
    this.writer.close({ durable: false });
    if (this.giveWayTo(pooled)) return;
    await syncFile(this.file);
    // Another snapshot may have added an equal pack in the meantime.
    if (!tryLink(this.file, pooled)) this.giveWayTo(pooled);
  }

  private giveWayTo(pooled: string): boolean {
    const link = `${this.file}.link`;
    if (!tryLink(pooled, link)) return false;
    renameSync(link, this.file);
    return true;
  }
}

/** Sharing is never required, so it may fail for any reason, such as a filesystem without hard links. */
function tryLink(existing: string, link: string): boolean {
  return succeeds(() => linkSync(existing, link));
}

/** Frees the packs that only the pool still holds. A snapshot that links one at that very moment keeps its own link. */
export function freeUnusedPacks(pool: string): void {
  for (const file of readdirSync(pool).map((name) => join(pool, name))) {
    if (statSync(file, { throwIfNoEntry: false })?.nlink === 1) rmSync(file, { force: true });
  }
}

export function readStored(snapshotFolder: string, { pack, offset, size }: Content): Iterable<Buffer> {
  return readPieces(join(snapshotFolder, pack), offset, size);
}

/** The content of a file, or the target of a symlink, as it is now. */
export function readLive(file: Buffer, type: 'file' | 'symlink', size: number): Iterable<Buffer> {
  return type === 'symlink' ? [readlinkSync(file, 'buffer')] : readPieces(file, 0, size);
}

export function hashOf(pieces: Iterable<Buffer>, alsoEach?: (bytes: Buffer) => void): string {
  const hash = createHash(HASH);
  for (const bytes of pieces) {
    hash.update(bytes);
    alsoEach?.(bytes);
  }
  return hash.digest(HASH_FORM);
}
