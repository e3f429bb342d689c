// Files are read and written a piece at a time, so that memory does not grow with the workspace. The calls are
// synchronous because, for many small files, that is several times faster.
import { closeSync, constants, fsync, fsyncSync, openSync, readSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';

const PIECE_BYTES = 32 * 1024;
const piece = Buffer.allocUnsafe(PIECE_BYTES);

/**
 * Reads a file in pieces, following no symlink and waiting for no FIFO. All calls share one buffer, so use or copy each
 * piece before the next is read.
 */
export function* readPieces(file: string | Buffer, offset = 0, size = Number.POSITIVE_INFINITY): Generator<Buffer> {
  const fd = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    for (let done = 0; done < size; ) {
      const length = readSync(fd, piece, 0, Math.min(PIECE_BYTES, size - done), offset + done);
      if (length === 0) return;
      done += length;
      yield piece.subarray(0, length);
    }
  } finally {
    closeSync(fd);
  }
}

/** Reads lines, with one character for each byte. */
export function* readLines(file: string, separator: '\n' | '\0' = '\n'): Generator<string> {
  let rest = '';
  for (const bytes of readPieces(file)) {
    const lines = (rest + bytes.toString('latin1')).split(separator);
    rest = lines.pop() ?? '';
    yield* lines;
  }
}

export function* readJsonLines<T>(file: string): Generator<T> {
  for (const line of readLines(file)) yield JSON.parse(line);
}

/** Writes a new private file through a buffer. Each character of a string is written as one byte. */
export class Writer {
  size = 0;
  private readonly fd: number;
  private readonly buffer = Buffer.allocUnsafe(PIECE_BYTES);
  private buffered = 0;

  constructor(file: string) {
    this.fd = openSync(file, 'wx', 0o600);
  }

  write(data: string | Buffer): void {
    if (this.buffered + data.length > PIECE_BYTES) this.flush();
    if (data.length > PIECE_BYTES) writeFileSync(this.fd, data, 'latin1');
    else if (typeof data === 'string') this.buffered += this.buffer.write(data, this.buffered, 'latin1');
    else this.buffered += data.copy(this.buffer, this.buffered);
    this.size += data.length;
  }

  close({ durable } = { durable: true }): void {
    try {
      this.flush();
      if (durable) fsyncSync(this.fd);
    } finally {
      closeSync(this.fd);
    }
  }

  private flush(): void {
    const bytes = this.buffer.subarray(0, this.buffered);
    this.buffered = 0;
    writeFileSync(this.fd, bytes);
  }
}

export async function syncFile(file: string): Promise<void> {
  const fd = openSync(file, 'r+');
  try {
    await promisify(fsync)(fd);
  } finally {
    closeSync(fd);
  }
}

export function writeJsonLines(file: string, values: Iterable<unknown>): void {
  const writer = new Writer(file);
  try {
    for (const value of values) writer.write(`${JSON.stringify(value)}\n`);
  } finally {
    writer.close();
  }
}
