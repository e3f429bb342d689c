import { timingSafeEqual } from 'node:crypto';
import { sha256 } from '../../core/base/text/sha256.js';

/** What is stored in place of a secret. Ours are random and long, so a slow hash would add nothing. */
export function digest(secret: string): string {
  return sha256(secret);
}

export function sameDigest(first: string, second: string): boolean {
  return timingSafeEqual(Buffer.from(first), Buffer.from(second));
}
