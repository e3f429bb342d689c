import { timingSafeEqual } from 'node:crypto';
import { sha256 } from '../../core/base/text/sha256.js';

/** The hash that is stored in place of a secret. Our secrets are long and random, so a fast hash is enough. */
export function digest(secret: string): string {
  return sha256(secret);
}

export function sameDigest(first: string, second: string): boolean {
  return timingSafeEqual(Buffer.from(first), Buffer.from(second));
}
