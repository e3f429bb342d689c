// Many agents end normally after their model failed or refused. The relay sees what the provider really said.
import type { Call } from './forward.js';

export type Trouble = { kind: 'status'; status: number } | { kind: 'error' | 'refusal' };

/** Told of each turn's reply as it begins, with undefined if all is well so far, and again if it then goes wrong. */
export type TroubleListener = (trouble: Trouble | undefined) => void;

// A quote in the model's own words is escaped, so these match only the provider's fields.
const REFUSAL =
  /"(?:finish_reason|stop_reason|finishReason|blockReason|reason)": ?"(?:content_filter|refusal|SAFETY|RECITATION|BLOCKLIST|PROHIBITED_CONTENT|SPII)"|"type": ?"refusal"|"refusal": ?"[^"]/;
const ERROR = /\ndata: ?\{ ?"error": ?[{"]|\nevent: ?(?:error|response\.failed)\r?\n|"finish_reason": ?"error"/;

/** Longer than any match, so that one split between two chunks is found. */
const OVERLAP_CHARS = 64;

/** A turn offers the model tools. An agent's side calls, as for a title or a count of tokens, may fail without harm. */
export function isTurn({ path, body }: Call): boolean {
  return !/count_?tokens$/i.test(path) && ['"tools":[{', '"tools": [{'].some((sign) => body.includes(sign));
}

/** Passes a successful reply on unchanged, and tells of a refusal or an error in the middle of it. */
export async function* watchReply(chunks: AsyncIterable<Buffer>, tell: TroubleListener): AsyncGenerator<Buffer> {
  let tail = '\n';
  let found = false;
  for await (const chunk of chunks) {
    if (!found) {
      const text = tail + chunk.toString('latin1');
      const kind = REFUSAL.test(text) ? 'refusal' : ERROR.test(text) && 'error';
      if (kind) tell({ kind });
      found = Boolean(kind);
      tail = text.slice(-OVERLAP_CHARS);
    }
    yield chunk;
  }
}
