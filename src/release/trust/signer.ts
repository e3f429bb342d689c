import type { SignaturePacket } from 'openpgp';
import { fingerprintOf } from '../pgp/keys.js';
import { parseSignatures } from '../pgp/signatures.js';
import { findUserName, formatAlgorithm, judgeKey, requireStrongKey } from '../pgp/standing.js';
import { type Content, verifyDates, verifyDigest } from '../pgp/verify.js';
import { broken, formatDay, untrusted } from '../refusals.js';
import { findSshExpiry, formatSshAlgorithm, requireStrongSshKey } from '../ssh/keys.js';
import { isSshSigned, parseSshSignatures, type SshSignature, verifySshSignature } from '../ssh/signatures.js';
import { fingerprintOfKey, isSshKey } from './keys.js';
import { findPin, type Pin } from './pins.js';

export type Signer = {
  /** The pinned primary key. */
  fingerprint: string;
  /** The key that made the signature: the primary key, or one of its subkeys. */
  signing_key: string;
  name: string;
  algorithm: string;
  /** Null for an SSH signature of a file, which holds no date. */
  signed_at: string | null;
  /** A retired key is trusted only for what it signed before its retirement. */
  retired: boolean;
};

export type Verdict = { signer: Signer; warnings: string[] };

export type Signature = SignaturePacket | SshSignature;

/** What a signature is said to cover. An SSH signature holds no date, so the tag's date stands in for it. */
export type Claim = { subject: string; content: Content; kind: 'tag' | 'file'; taggedAt: Date };

const CLOCK_SKEW_MS = 5 * 60_000;

/** Parses the detached OpenPGP or SSH signatures in `bytes`. Returns at least one. */
export async function parseDetached(bytes: Buffer, subject: string): Promise<Signature[]> {
  return isSshSigned(bytes) ? parseSshSignatures(bytes, subject) : parseSignatures(bytes, subject);
}

/** Proves that a pinned key in good standing signed the content. Undefined when the signature names no pinned key. */
export function verifySignature(signature: Signature, claim: Claim, pins: Pin[]): Promise<Verdict | undefined> {
  return 'armored' in signature ? verifySsh(signature, claim, pins) : verifyPgp(signature, claim, pins);
}

/** The key that a signature claims to be from. The claim has not been verified. */
export function claimedIssuer(signature: Signature): string {
  if ('armored' in signature) return signature.fingerprint;
  const { issuerFingerprint, issuerKeyID } = signature;
  return (issuerFingerprint ? Buffer.from(issuerFingerprint).toString('hex') : issuerKeyID.toHex()).toUpperCase();
}

export function formatSigner({ fingerprint, signing_key, name, algorithm, signed_at }: Signer): string {
  const subkey = signing_key === fingerprint ? '' : `, subkey ${signing_key}`;
  const day = signed_at ? ` on ${signed_at.slice(0, 10)}` : '';
  return `Signed${day} by ${name || 'a nameless key'}: key ${fingerprint}${subkey} (${algorithm}).`;
}

async function verifyPgp(signature: SignaturePacket, claim: Claim, pins: Pin[]): Promise<Verdict | undefined> {
  for (const pin of pins) {
    const { key } = pin;
    if (isSshKey(key)) continue;
    const signingKey = key.getKeys().find((part) => part.getKeyID().equals(signature.issuerKeyID));
    if (!signingKey) continue;

    requireStrongKey(key);
    requireStrongKey(signingKey);
    await verifyDigest(signature, claim.content, signingKey, claim.subject);
    const signedAt = verifyDates(signature, signingKey, claim.subject);
    requirePast(signedAt, `The signature of ${claim.subject}`);
    const warnings = [...(await judgeKey(key, signingKey, signedAt)), ...judgeRetirement(pin, signedAt, 'signature')];
    const signer = {
      fingerprint: fingerprintOf(key),
      signing_key: fingerprintOf(signingKey),
      name: await findUserName(key),
      algorithm: formatAlgorithm(signingKey.getAlgorithmInfo()),
      signed_at: signedAt.toISOString(),
      retired: pin.retiredAt !== undefined,
    };
    return { signer, warnings };
  }
  return undefined;
}

async function verifySsh(signature: SshSignature, claim: Claim, pins: Pin[]): Promise<Verdict | undefined> {
  const { subject, content, kind, taggedAt: date } = claim;
  if (signature.keyType.includes('-cert-')) {
    const action = 'Releases need a signature by a plain SSH key.';
    throw untrusted(`The signature of ${subject} names an SSH certificate, which is unsupported.`, action);
  }
  const pin = findPin(pins, signature.fingerprint);
  if (!pin || !isSshKey(pin.key)) return undefined;

  const { key, retiredAt } = pin;
  requireStrongSshKey(key);
  const read = typeof content === 'function' ? content : (): Buffer[] => [content];
  await verifySshSignature(signature, key, { subject, read, namespace: kind === 'tag' ? 'git' : 'file', date });
  requirePast(date, 'The tag');
  const warnings = judgeRetirement(pin, date, 'tag');
  const expiry = findSshExpiry(key);
  if (expiry && expiry <= new Date()) {
    warnings.push(`Key ${key.fingerprint} expired on ${formatDay(expiry)}, after the tag's date.`);
  }
  const signer = {
    fingerprint: key.fingerprint,
    signing_key: key.fingerprint,
    name: key.name,
    algorithm: formatSshAlgorithm(key),
    signed_at: kind === 'tag' ? date.toISOString() : null,
    retired: retiredAt !== undefined,
  };
  return { signer, warnings };
}

function requirePast(date: Date, subject: string): void {
  if (date.getTime() <= Date.now() + CLOCK_SKEW_MS) return;
  const action = "Check this machine's clock, then the signer's.";
  throw broken(`${subject} is dated ${date.toISOString()}, which is in the future.`, action);
}

function judgeRetirement({ key, retiredAt }: Pin, date: Date, dated: 'signature' | 'tag'): string[] {
  if (!retiredAt) return [];
  const retired = `Key ${fingerprintOfKey(key)} was retired on ${formatDay(retiredAt)}`;
  if (date > retiredAt) throw untrusted(`${retired}, and signed after that.`);
  return [`${retired}. The ${dated} is dated earlier, but the signer chooses that date.`];
}
