import { createMessage, enums, type SignaturePacket } from 'openpgp';
import { ANY_TIME, fingerprintOf } from '../pgp/keys.js';
import { findUserName, formatAlgorithm, judgeKey, requireStrongKey, type SigningKey } from '../pgp/standing.js';
import { broken, formatDay, reasonOf, untrusted } from '../refusals.js';
import type { Pin } from './pins.js';

export type Signer = {
  /** The pinned primary key. */
  fingerprint: string;
  /** The key that made the signature: the primary key, or one of its subkeys. */
  signing_key: string;
  name: string;
  algorithm: string;
  signed_at: string;
  /** A retired key is trusted only for what it signed before its retirement. */
  retired: boolean;
};

export type Verdict = { signer: Signer; warnings: string[] };

const WEAK_DIGESTS: Record<number, string> = { 1: 'MD5', 2: 'SHA-1', 3: 'RIPEMD-160' };
const CLOCK_SKEW_MS = 5 * 60_000;

/** Proves that a pinned key in good standing signed `data`. Undefined when the signature names no pinned key. */
export async function verifySignature(
  signature: SignaturePacket,
  data: Buffer,
  pins: Pin[],
  subject: string,
): Promise<Verdict | undefined> {
  const pin = pins.find(({ key }) => key.getKeyIDs().some((id) => id.equals(signature.issuerKeyID)));
  const signingKey = pin?.key.getKeys().find((part) => part.getKeyID().equals(signature.issuerKeyID));
  if (!pin || !signingKey) return undefined;

  requireStrongKey(pin.key);
  requireStrongKey(signingKey);
  await verifyDigest(signature, data, signingKey, subject);
  const signedAt = verifyDates(signature, signingKey, subject);
  const warnings = [...(await judgeKey(pin.key, signingKey, signedAt)), ...judgeRetirement(pin, signedAt)];
  const signer = {
    fingerprint: fingerprintOf(pin.key),
    signing_key: fingerprintOf(signingKey),
    name: await findUserName(pin.key),
    algorithm: formatAlgorithm(signingKey.getAlgorithmInfo()),
    signed_at: signedAt.toISOString(),
    retired: pin.retiredAt !== undefined,
  };
  return { signer, warnings };
}

/** The key that a signature claims to be from. The claim has not been verified. */
export function claimedIssuer({ issuerFingerprint, issuerKeyID }: SignaturePacket): string {
  return (issuerFingerprint ? Buffer.from(issuerFingerprint).toString('hex') : issuerKeyID.toHex()).toUpperCase();
}

export function formatSigner({ fingerprint, signing_key, name, algorithm, signed_at }: Signer): string {
  const subkey = signing_key === fingerprint ? '' : `, subkey ${signing_key}`;
  return `Signed on ${signed_at.slice(0, 10)} by ${name || 'a nameless key'}: key ${fingerprint}${subkey} (${algorithm}).`;
}

async function verifyDigest(signature: SignaturePacket, data: Buffer, key: SigningKey, subject: string): Promise<void> {
  const weak = WEAK_DIGESTS[signature.hashAlgorithm ?? 0];
  if (weak) throw untrusted(`The signature of ${subject} uses ${weak}, which is too weak.`);
  const type = signature.signatureType;
  if (type !== enums.signature.binary && type !== enums.signature.text) {
    throw broken(`The signature of ${subject} is not one over a document.`);
  }
  const [literal = {}] = (await createMessage({ binary: data })).packets;
  await signature.verify(key.keyPacket, type, literal, ANY_TIME, true).catch((error: unknown) => {
    throw broken(`The signature of ${subject} does not match what it signs (${reasonOf(error)}).`);
  });
}

function verifyDates(signature: SignaturePacket, key: SigningKey, subject: string): Date {
  const signedAt = signature.created ?? new Date(0);
  const dated = `The signature of ${subject} is dated ${signedAt.toISOString()}`;
  if (signedAt.getTime() > Date.now() + CLOCK_SKEW_MS) {
    throw broken(`${dated}, which is in the future.`, "Check this machine's clock, then the signer's.");
  }
  if (signedAt < key.getCreationTime()) throw broken(`${dated}, before its key was made.`);
  if (signedAt.getTime() <= Date.now() && signature.isExpired()) throw broken(`${dated}, and has itself expired.`);
  return signedAt;
}

function judgeRetirement({ key, retiredAt }: Pin, signedAt: Date): string[] {
  if (!retiredAt) return [];
  const retired = `Key ${fingerprintOf(key)} was retired on ${formatDay(retiredAt)}`;
  if (signedAt > retiredAt) throw untrusted(`${retired}, and signed after that.`);
  return [`${retired}. The signature is dated earlier, but the signer chooses that date.`];
}
