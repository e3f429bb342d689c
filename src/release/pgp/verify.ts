// Checks an OpenPGP signature itself. Whether its key deserves trust is a matter for standing.ts.
import { Readable } from 'node:stream';
import { createMessage, enums, type SignaturePacket } from 'openpgp';
import { BridgeError } from '../../core/base/errors.js';
import { broken, reasonOf, untrusted } from '../refusals.js';
import { ANY_TIME } from './keys.js';
import type { SigningKey } from './standing.js';

/** What a signature covers: a tag or a list in memory, or a way to read a download of any size. */
export type Content = Buffer | (() => AsyncIterable<Buffer>);

const WEAK_DIGESTS: Record<number, string> = { 1: 'MD5', 2: 'SHA-1', 3: 'RIPEMD-160' };

export async function verifyDigest(
  signature: SignaturePacket,
  content: Content,
  key: SigningKey,
  subject: string,
): Promise<void> {
  const weak = WEAK_DIGESTS[signature.hashAlgorithm ?? 0];
  if (weak) throw untrusted(`The signature of ${subject} uses ${weak}, which is too weak.`);
  const type = signature.signatureType;
  if (type !== enums.signature.binary && type !== enums.signature.text) {
    throw broken(`The signature of ${subject} is not one over a document.`);
  }
  const isDownload = typeof content === 'function';
  if (isDownload && type === enums.signature.text) {
    const action = 'Ask the maintainer for a signature made without --textmode.';
    throw broken(`The signature of ${subject} is in text mode, which does not cover every byte.`, action);
  }
  const literal = isDownload ? streamedLiteral(content) : (await createMessage({ binary: content })).packets[0];
  await signature.verify(key.keyPacket, type, literal ?? {}, ANY_TIME, true).catch((error: unknown) => {
    if (error instanceof BridgeError) throw error;
    throw broken(`The signature of ${subject} does not match what it signs (${reasonOf(error)}).`);
  });
}

/** The part of a packet that `verify` reads. A real one would wait for a second reader of its stream. */
function streamedLiteral(read: () => AsyncIterable<Buffer>): object {
  return { text: null, getBytes: () => Readable.toWeb(Readable.from(read(), { objectMode: false })) };
}

/** Returns the date that the signer gave. */
export function verifyDates(signature: SignaturePacket, key: SigningKey, subject: string): Date {
  const signedAt = signature.created ?? new Date(0);
  const dated = `The signature of ${subject} is dated ${signedAt.toISOString()}`;
  if (signedAt < key.getCreationTime()) throw broken(`${dated}, before its key was made.`);
  if (signedAt.getTime() <= Date.now() && signature.isExpired()) throw broken(`${dated}, and has itself expired.`);
  return signedAt;
}
