import { BridgeError } from '../../core/base/errors.js';
import { countChars } from '../../core/base/text/code-points.js';
import { sha256 } from '../../core/base/text/sha256.js';
import type { Submission } from '../../core/jobs/submit.js';

export type Request = Submission & { instructions: string; maxSteps: number };

export function checkInstructions(instructions: string, maxChars: number): void {
  if (instructions.trim() === '') {
    throw new BridgeError('invalid_argument', 'instructions is blank.', 'Say what the model should do.');
  }
  const chars = countChars(instructions);
  if (chars > maxChars) {
    const message = `instructions has ${chars} characters, and the limit is ${maxChars}.`;
    throw new BridgeError('limit_exceeded', message, 'Shorten it.');
  }
}

/** Version 0.1.0 hashed the fields in the order in which the tools still list them. */
export function oldFingerprints(_bridge: unknown, { caller: _caller, requestId: _id, ...asked }: Request): string[] {
  return [sha256(JSON.stringify(asked))];
}
