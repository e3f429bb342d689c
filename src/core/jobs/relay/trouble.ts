// Many agents end normally after their model failed or refused. The relay sees what the provider really said.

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
export function isTurn(path: string, body: Buffer): boolean {
  return !/count_?tokens$/i.test(path) && ['"tools":[{', '"tools": [{'].some((sign) => body.includes(sign));
}

/** Passes a successful reply on unchanged, and tells of a refusal, an error or a cut in the middle of it. */
export async function* watchReply(
  chunks: AsyncIterable<Buffer>,
  tell: TroubleListener,
  agentLeft: () => boolean,
): AsyncGenerator<Buffer> {
  let tail = '\n';
  let kind: 'refusal' | 'error' | undefined;
  try {
    for await (const chunk of chunks) {
      if (!kind) {
        const text = tail + chunk.toString('latin1');
        tail = text.slice(-OVERLAP_CHARS);
        if (REFUSAL.test(text)) kind = 'refusal';
        else if (ERROR.test(text)) kind = 'error';
        if (kind) tell({ kind });
      }
      yield chunk;
    }
  } catch (cause) {
    // Agents hang up once they have read the last event, which also cuts the reply.
    if (!kind && !agentLeft()) tell({ kind: 'error' });
    throw cause;
  }
}
