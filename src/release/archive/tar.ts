import type { ReadEntry } from 'tar';
import { Parser } from 'tar/parse';
import { decompress } from './decompress.js';
import type { Compression } from './formats.js';
import { type ArchiveContents, type EntryKind, kindOfFile, requireWithinLimits } from './listing.js';

const BLOCK = 512;
const GZIP_MAGIC = 0x1f;

export async function readTar(
  path: string,
  compression: Compression | undefined,
  contents: ArchiveContents,
): Promise<void> {
  const scanner = new TarScanner(contents);
  await decompress(path, compression, (chunk) => scanner.write(chunk));
  if (!scanner.ended) throw new Error('it is cut short');
}

/**
 * The parser passes over whatever follows the end marker, which other programs may unpack. Feeding it one header at a
 * time tells exactly where that marker lies, and only zeros may come after it.
 */
class TarScanner {
  ended = false;
  private position = 0;
  private bodyEnd = 0;
  private readonly parser = new Parser({ strict: true, brotli: false, zstd: false });

  constructor(private readonly contents: ArchiveContents) {
    // These handlers run synchronously inside `write`, so their errors reach its caller.
    this.parser.on('entry', (entry: ReadEntry) => this.readEntry(entry));
    this.parser.on('nullBlock', () => {
      this.ended = true;
    });
    this.parser.on('ignoredEntry', (entry: ReadEntry) => {
      throw new Error(`the entry ${entry.path} is of an unknown type`);
    });
    this.parser.on('meta', (text: string) => {
      if (text.includes(' GNU.sparse.')) throw new Error('it holds a sparse file');
    });
  }

  write(chunk: Buffer): void {
    requireWithinLimits(0, this.position + chunk.length);
    if (this.position === 0 && chunk[0] === GZIP_MAGIC) throw new Error('it is compressed more than its name says');
    let rest = chunk;
    while (rest.length > 0 && !this.ended) {
      const step = this.position < this.bodyEnd ? this.bodyEnd - this.position : BLOCK - (this.position % BLOCK);
      const part = rest.subarray(0, step);
      this.position += part.length;
      this.parser.write(part);
      rest = rest.subarray(step);
    }
    this.position += rest.length;
    if (!rest.equals(Buffer.alloc(rest.length))) throw new Error('it holds data after its end marker');
  }

  private readEntry(entry: ReadEntry): void {
    this.bodyEnd = this.position + entry.startBlockSize;
    requireWithinLimits(0, this.bodyEnd);
    const { path, linkpath, size, comment } = entry.globalExtended ?? {};
    if ((path ?? linkpath ?? size) !== undefined) throw new Error('its global header overrides names or sizes');
    this.contents.comment = comment ?? '';

    const kind = kindOf(entry);
    const target = kind === 'symlink' ? Buffer.from(entry.linkpath ?? '') : undefined;
    const sink = this.contents.add(entry.path, kind, target?.length ?? entry.size);
    if (target) sink.write(target);
    entry.on('end', sink.end);
    entry.on('data', sink.write);
    entry.resume();
  }
}

function kindOf({ type, mode = 0 }: ReadEntry): EntryKind {
  if (type === 'File' || type === 'OldFile') return kindOfFile(mode);
  if (type === 'Directory') return 'folder';
  return type === 'SymbolicLink' ? 'symlink' : 'special';
}
