import { countChars } from '../../core/base/text/code-points.js';
import type { JsonObject } from '../../core/base/text/json.js';
import { sha256 } from '../../core/base/text/sha256.js';

/** A change that has been checked but not made. Only the wrapper of the tools calls `apply`. */
export type Change<Result = JsonObject> = { plan: JsonObject; apply(): Result | Promise<Result> };

/** Stands in for a text that must not be shown: `<name>_len` and `<name>_sha256`. */
export function fingerprint(name: string, text: string): Record<string, string | number> {
  return { [`${name}_len`]: countChars(text), [`${name}_sha256`]: sha256(text) };
}
