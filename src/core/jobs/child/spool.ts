import { closeSync, openSync, readSync } from 'node:fs';
import { MIB } from '../../base/text/sizes.js';
import { freeStartOfFile } from '../../os/punch-hole.js';

/** A longer line is returned in parts, so that no output can exhaust the supervisor's memory. */
export const MAX_LINE_BYTES = 512 * 1024;

const READ_BYTES = 64 * 1024;
const RELEASE_BYTES = 8 * MIB;
const MAX_CHARACTER_BYTES = 4;
const NEWLINE = 0x0a;

/** Whole `lines`, or the `start` of one line that is too long, or some of its `rest`. */
export type Part = { kind: 'lines' | 'start' | 'rest'; text: string };

/**
 * Reads the file that a child writes to. A file, unlike a pipe, lets the child outlive its supervisor,
 * and lets the next supervisor go on from `offset`.
 */
export class Spool {
  /** Whether `offset` lies inside a line. */
  midLine = false;
  private readonly file: number;
  // The buffer is not zeroed, so only the part that gets used takes up memory.
  private readonly buffer = Buffer.allocUnsafeSlow(MAX_LINE_BYTES);
  /** Bytes read past `offset` without meeting a newline. */
  private pending = 0;
  private released = 0;

  constructor(
    private readonly path: string,
    public offset: number,
  ) {
    this.file = openSync(path, 'a+', 0o600);
    if (offset > 0 && readSync(this.file, this.buffer, 0, 1, offset - 1)) this.midLine = this.buffer[0] !== NEWLINE;
  }

  /** The next part, if one is complete. Once the writer has `ended`, an unfinished last line counts too. */
  next(ended: boolean): Part | undefined {
    const limit = this.midLine ? READ_BYTES : MAX_LINE_BYTES;
    const kind = this.midLine ? 'rest' : 'lines';
    while (this.pending < limit) {
      const { pending } = this;
      const wanted = Math.min(READ_BYTES, limit - pending);
      const count = readSync(this.file, this.buffer, pending, wanted, this.offset + pending);
      if (count === 0) return ended && pending > 0 ? this.take(kind, pending) : undefined;
      const fresh = this.buffer.subarray(pending, pending + count);
      const newline = this.midLine ? fresh.indexOf(NEWLINE) : fresh.lastIndexOf(NEWLINE);
      if (newline >= 0) return this.take(kind, pending + newline + 1);
      this.pending += count;
    }
    return this.take(this.midLine ? 'rest' : 'start', this.startOfLastCharacter());
  }

  /** Frees the disk space of what has been read, by making it a hole in the file. Call it only once `offset` is stored. */
  release(): void {
    if (this.offset - this.released < RELEASE_BYTES) return;
    this.released = this.offset;
    // Truncating would race with the writer. Where holes are unsupported, the space returns when the job ends.
    // The last byte stays, to tell the next supervisor whether a line ended there.
    freeStartOfFile(this.path, this.offset - 1);
  }

  close(): void {
    closeSync(this.file);
  }

  private take(kind: Part['kind'], bytes: number): Part {
    this.offset += bytes;
    this.pending = 0;
    this.midLine = this.buffer[bytes - 1] !== NEWLINE;
    return { kind, text: this.buffer.toString('utf8', 0, bytes) };
  }

  /** Where to cut a long line. The last UTF-8 character in the buffer may be incomplete, so it goes to the next part. */
  private startOfLastCharacter(): number {
    const isContinuation = (index: number): boolean => this.buffer.readUInt8(index) >> 6 === 0b10;
    let start = this.pending - 1;
    while (start > this.pending - MAX_CHARACTER_BYTES && isContinuation(start)) start--;
    return start;
  }
}
