import { parseJson } from '../core/base/text/json.js';

const MAX_OUTLINE_BYTES = 4096;
const [QUOTE, BACKSLASH, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = Buffer.from('"\\{}[]');
const ID_MEMBER = /[{,]\s*"id"\s*:\s*("(?:[^"\\]|\\.)*"|-?\d+)\s*[,}]/;

export type RequestId = string | number;

/** Null for a value that a reply could not repeat as its id. */
export function asRequestId(value: unknown): RequestId | null {
  return typeof value === 'string' || (typeof value === 'number' && Number.isFinite(value)) ? value : null;
}

/**
 * Finds the id of a message that is too long to hold, or too broken to parse. Some clients write the id after the
 * parameters, which may have an `id` of their own, so this reads every byte and keeps the outermost level only.
 */
export class RequestIdFinder {
  private readonly outline: number[] = [];
  private depth = 0;
  private inString = false;
  private escaped = false;

  push(bytes: Buffer): this {
    for (const byte of bytes) {
      if (this.escaped) this.escaped = false;
      else if (byte === QUOTE) this.inString = !this.inString;
      else if (this.inString) this.escaped = byte === BACKSLASH;
      else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) this.depth++;
      else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) this.depth--;
      if (this.depth <= 1 && this.outline.length < MAX_OUTLINE_BYTES) this.outline.push(byte);
    }
    return this;
  }

  get id(): RequestId | null {
    const [, written = ''] = ID_MEMBER.exec(Buffer.from(this.outline).toString()) ?? [];
    return asRequestId(parseJson(written));
  }
}
