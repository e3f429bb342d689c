// The two ways in which a release fails. They call for different remedies, so they have different exit codes.
import { BridgeError } from '../core/base/errors.js';
import { clip } from '../core/base/text/code-points.js';

export function broken(
  message: string,
  action = 'Do not use this release. Download it again, and tell its maintainer if that changes nothing.',
): BridgeError {
  return new BridgeError('evidence_broken', message, action);
}

export function untrusted(
  message: string,
  action = 'Do not use this release. Ask its maintainer for one signed by a sound key.',
): BridgeError {
  return new BridgeError('signer_untrusted', message, action);
}

/** A library's error message, shortened and without its final punctuation, to quote in one of ours. */
export function reasonOf(error: unknown): string {
  return clip(error instanceof Error ? error.message : String(error), 200).replace(/[.?]$/, '');
}

/** Lists the first few items and counts the rest, since there may be thousands. */
export function formatSome(items: string[], shown = 10): string {
  const first = items.slice(0, shown).map((item) => clip(item, 300));
  return first.join(', ') + (items.length > shown ? ` and ${items.length - shown} more` : '');
}

export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatDay(date: Date): string {
  return date.toISOString().slice(0, 10);
}
