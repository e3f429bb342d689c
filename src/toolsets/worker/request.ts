import { BridgeError } from '../../core/base/errors.js';
import { countChars } from '../../core/base/text/code-points.js';
import { sha256 } from '../../core/base/text/sha256.js';
import { checkRequestId } from '../../core/jobs/input.js';

export type Request = { caller: string; requestId: string | null; instructions: string; maxSteps: number };

/** Returns the digest that tells a retry from a reused request id. */
export function checkRequest({ caller: _caller, requestId, ...asked }: Request, maxChars: number): string {
  if (requestId !== null) checkRequestId(requestId);
  if (asked.instructions.trim() === '') {
    throw new BridgeError('invalid_argument', 'instructions is blank.', 'Say what the model should do.');
  }
  const chars = countChars(asked.instructions);
  if (chars > maxChars) {
    const message = `instructions has ${chars} characters, and the limit is ${maxChars}.`;
    throw new BridgeError('limit_exceeded', message, 'Shorten it.');
  }
  return sha256(JSON.stringify(asked));
}
