import { BridgeError } from '../base/errors.js';
import { countChars } from '../base/text/code-points.js';

export function checkPrompt(prompt: string, maxChars: number): void {
  if (prompt.trim() === '')
    throw new BridgeError('invalid_argument', 'prompt is blank.', 'Say what the agent should do.');
  if (!prompt.isWellFormed()) {
    throw new BridgeError('invalid_argument', 'prompt holds half of a surrogate pair.', 'Send valid Unicode.');
  }
  const chars = countChars(prompt);
  if (chars <= maxChars) return;
  const message = `prompt has ${chars} characters, and the limit is ${maxChars}.`;
  throw new BridgeError('limit_exceeded', message, 'Shorten it, or name a file for the agent to read.');
}

export function checkRequestId(requestId: string): void {
  if (/^[A-Za-z0-9_-]{1,128}$/.test(requestId)) return;
  throw new BridgeError('invalid_argument', 'request_id is malformed.', 'Use 1 to 128 letters, digits, _ or -.');
}
