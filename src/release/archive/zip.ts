import yauzl, { type LocalFileHeader, type Entry as ZipEntry, type ZipFile } from 'yauzl';
import { MIB } from '../../core/base/text/sizes.js';
import { inflateLarge, inflateSmall, wrongSize, type ZippedFile } from './inflate.js';
import { type ArchiveContents, type EntryKind, kindOfFile, requireWithinLimits } from './listing.js';
import { ZipSource } from './zip-source.js';

const DEFLATE = 8;
const MADE_ON_UNIX = 3;
const HAS_DESCRIPTOR = 0x8;
const MAX_DESCRIPTOR_BYTES = 24;
const UNICODE_PATH_FIELD = 0x7075;
/** The size of a ZIP's trailer without its comment: plain, and with ZIP64. */
const TRAILER_BYTES = [22, 98];

/**
 * Some programs unpack a ZIP by its directory and others from front to back. All must see the same files, so the
 * entries have to fill the archive without gap or overlap, and each has to agree with its own header.
 */
export async function readZip(path: string, contents: ArchiveContents): Promise<void> {
  const file = new ZipSource(path);
  try {
    const zip = await file.openZip();
    contents.comment = zip.comment.toString();
    const directoryStart = Number(zip.readEntryCursor);
    let previous = { end: 0, slack: 0 };
    let unpackedBytes = 0;
    for await (const entry of zip.eachEntry()) {
      unpackedBytes += entry.uncompressedSize;
      requireWithinLimits(zip.entryCount, unpackedBytes);
      requireAdjacent(previous, entry.relativeOffsetOfLocalHeader);
      const header = await zip.readLocalFileHeaderPromise(entry);
      const { compressedSize, uncompressedSize: size } = entry;
      const name = agreedName(entry, header);
      const data = { name, size, sink: contents.add(name, kindOf(entry), size) };
      if (entry.compressionMethod !== DEFLATE) readStored(file, header.fileDataStart, compressedSize, data);
      else if (Math.max(compressedSize, size) <= MIB)
        inflateSmall(data, file.slice(header.fileDataStart, compressedSize));
      else await inflateLarge(data, await zip.openReadStreamPromise(entry, { decodeFileData: false }), compressedSize);
      const slack = entry.generalPurposeBitFlag & HAS_DESCRIPTOR ? MAX_DESCRIPTOR_BYTES : 0;
      previous = { end: header.fileDataStart + compressedSize, slack };
    }
    requireDirectoryEnd(zip);
    requireAdjacent(previous, directoryStart);
  } finally {
    file.release();
  }
}

function requireDirectoryEnd(zip: ZipFile): void {
  if (!TRAILER_BYTES.includes(zip.fileSize - Number(zip.readEntryCursor) - zip.comment.length)) {
    throw new Error('its directory holds more than it declares');
  }
}

function requireAdjacent(previous: { end: number; slack: number }, start: number): void {
  if (start < previous.end) throw new Error('its entries overlap or are out of order');
  if (start > previous.end + previous.slack) throw new Error('it holds data that its directory does not list');
}

/** The entry's name, if all of its headers agree on it. Names are read as UTF-8, which Info-ZIP does not flag. */
function agreedName(entry: ZipEntry, header: LocalFileHeader): string {
  const name = entry.fileNameRaw.toString();
  const requireSame = (alias: Buffer): void => {
    if (!alias.equals(entry.fileNameRaw)) throw new Error(`the entry ${name} is also named ${alias}`);
  };
  requireSame(header.fileName);
  for (const { id, data } of entry.extraFields.concat(yauzl.parseExtraFields(header.extraField))) {
    if (id === UNICODE_PATH_FIELD) requireSame(data.subarray(5));
  }
  if (name.includes('\\')) throw new Error(`the name ${name} has a backslash`);
  if (header.compressionMethod !== entry.compressionMethod) throw new Error(`the headers of ${name} disagree`);
  if (!entry.canDecodeFileData()) throw new Error(`${name} is encrypted, or packed by a method other than deflate`);
  return name;
}

function kindOf(entry: ZipEntry): EntryKind {
  if (entry.fileNameRaw.at(-1) === '/'.charCodeAt(0)) return 'folder';
  const mode = entry.versionMadeBy >> 8 === MADE_ON_UNIX ? entry.externalFileAttributes >>> 16 : 0;
  const type = mode & 0o170000;
  if (type === 0o120000) return 'symlink';
  return type === 0 || type === 0o100000 ? kindOfFile(mode) : 'special';
}

function readStored(file: ZipSource, start: number, packedSize: number, data: ZippedFile): void {
  const { size, sink } = data;
  if (packedSize !== size) throw wrongSize(data);
  for (const piece of file.pieces(start, size)) sink.write(piece);
  sink.end();
}
