import { closeSync, createReadStream, fstatSync, openSync, readSync } from 'node:fs';
import type { Readable } from 'node:stream';
import yauzl, { type ZipFile } from 'yauzl';
import { MIB } from '../../core/base/text/sizes.js';

const WINDOW_BYTES = 256 * 1024;

type Window = { start: number; bytes: Buffer };

/**
 * A file reader for yauzl, which makes several tiny reads for each entry, alternating between the ZIP's directory and
 * its data. Caching a window on each place and reading synchronously is several times faster than yauzl's own reader.
 */
export class ZipSource extends yauzl.RandomAccessReader {
  private readonly fd: number;
  private readonly size: number;
  private recent?: Window;
  private older?: Window;

  constructor(private readonly path: string) {
    super();
    this.fd = openSync(path, 'r');
    this.size = fstatSync(this.fd).size;
  }

  openZip(): Promise<ZipFile> {
    return yauzl.fromRandomAccessReaderPromise(this, this.size, { decodeStrings: false, autoClose: false });
  }

  slice(at: number, length: number): Buffer {
    const { start, bytes } = this.windowOn(at, length);
    return bytes.subarray(at - start, at - start + length);
  }

  /** A long range passes through one buffer, so each piece is valid only until the next is asked for. */
  *pieces(at: number, length: number): Iterable<Buffer> {
    if (length <= MIB) return yield this.slice(at, length);
    const buffer = Buffer.allocUnsafe(MIB);
    for (let offset = 0; offset < length; offset += MIB) {
      yield buffer.subarray(0, readSync(this.fd, buffer, 0, Math.min(MIB, length - offset), at + offset));
    }
  }

  release(): void {
    closeSync(this.fd);
  }

  override read(buffer: Buffer, offset: number, length: number, at: number, done: (error: Error | null) => void): void {
    const complete = at + length <= this.size && this.slice(at, length).copy(buffer, offset) === length;
    done(complete ? null : new Error('it is cut short'));
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return createReadStream(this.path, { start, end: end - 1 });
  }

  private windowOn(at: number, length: number): Window {
    if (covers(this.recent, at, length)) return this.recent;
    const window = covers(this.older, at, length) ? this.older : this.load(at, Math.max(length, WINDOW_BYTES));
    this.older = this.recent;
    this.recent = window;
    return window;
  }

  private load(start: number, length: number): Window {
    const bytes = Buffer.allocUnsafe(length);
    return { start, bytes: bytes.subarray(0, readSync(this.fd, bytes, 0, length, start)) };
  }
}

function covers(window: Window | undefined, at: number, length: number): window is Window {
  return window !== undefined && at >= window.start && at + length <= window.start + window.bytes.length;
}
