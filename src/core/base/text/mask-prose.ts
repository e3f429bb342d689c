// Masks secrets in prose and code. The mask for logs would spoil them: it hides `key=len` and "Basic arithmetic".
import { redactSecrets } from './redact.js';

const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^-]*/g;
const WORD = /(?:\bBearer )?\S+/g;
const LONG_RUN = /[\w-]{12,}/g;

/** Masks private keys, and those words shaped like a credential that also look generated. */
export function maskProse(text: string): string {
  return text
    .replace(PRIVATE_KEY, redactSecrets)
    .replace(WORD, (word) => (looksGenerated(word) ? redactSecrets(word) : word));
}

function looksGenerated(word: string): boolean {
  return word.match(LONG_RUN)?.some((run) => /\d/.test(run)) ?? false;
}
