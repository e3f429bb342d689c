import { stripVTControlCharacters } from 'node:util';
import { clip } from '../base/text/code-points.js';
import { redactSecrets } from '../base/text/redact.js';

const MAX_CAUSE_CHARS = 400;

/** An agent's own error text, made fit for a status: one short line, without colours or credentials. */
export function plainCause(said: string): string {
  const line = stripVTControlCharacters(clip(said, 4 * MAX_CAUSE_CHARS)).replace(/\s+/g, ' ');
  return clip(redactSecrets(line).trim(), MAX_CAUSE_CHARS);
}

/** The end of what a program printed on stderr, where it usually says why it gave up. */
export function lastWords(stderr = ''): string {
  const lines = stderr.trim().split('\n');
  // When Node crashes, it prints a stack and its own version after the reason.
  const crash = lines.at(-1)?.startsWith('Node.js v') && lines.findLast((line) => /^\w*Error\b/.test(line));
  return plainCause(crash || lines.slice(-3).join(' '));
}
