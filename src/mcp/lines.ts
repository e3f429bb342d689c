import { type RequestId, RequestIdFinder } from './request-id.js';

export type LineHandlers = { line(bytes: Buffer): void; oversized(id: RequestId | null): void };

const NEWLINE = 0x0a;

/** Splits bytes into lines. A line past the size limit is dropped, and only its request id is reported. */
export class LineSplitter {
  private parts: Buffer[] = [];
  private bytes = 0;
  private oversized?: RequestIdFinder;

  constructor(
    private readonly maxBytes: number,
    private readonly handlers: LineHandlers,
  ) {}

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.add(chunk.subarray(start, end));
      this.end();
      start = end + 1;
    }
    this.add(chunk.subarray(start));
  }

  /** Ends the current line. */
  end(): void {
    const { parts, bytes, oversized } = this;
    [this.parts, this.bytes, this.oversized] = [[], 0, undefined];
    if (oversized) this.handlers.oversized(oversized.id);
    else if (bytes > 0) this.handlers.line(Buffer.concat(parts));
  }

  private add(part: Buffer): void {
    this.bytes += part.length;
    this.parts.push(part);
    if (this.bytes <= this.maxBytes) return;
    this.oversized ??= new RequestIdFinder();
    for (const held of this.parts.splice(0)) this.oversized.push(held);
  }
}
