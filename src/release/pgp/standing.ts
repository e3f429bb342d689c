// Decides whether a key can be trusted. openpgp would judge it as of the signing date, which rejects every renewed key
// and lets a signer backdate past a revocation. So we check subkey bindings and revocations without dates, and check
// expiry separately.
import { type AlgorithmInfo, enums, type PublicKey, type SignaturePacket, type Subkey } from 'openpgp';
import { formatDay, reasonOf, untrusted } from '../refusals.js';
import { ANY_TIME, fingerprintOf } from './keys.js';

/** The part of a key that makes signatures: the primary key itself, or a subkey. */
export type SigningKey = PublicKey | Subkey;

const MIN_RSA_BITS = 2047;
const UNSUPPORTED_CURVE = /^(brainpool|secp256k1)/;
const REVOCATION_REASONS: Record<number, string> = { 1: 'as superseded', 2: 'as compromised', 3: 'as retired' };

export function formatAlgorithm({ algorithm, bits, curve }: AlgorithmInfo): string {
  if (curve) return curve.replace('Legacy', '');
  return bits ? `${algorithm.slice(0, 3).toUpperCase()} ${bits}` : algorithm;
}

export function requireStrongKey(key: SigningKey): void {
  const info = key.getAlgorithmInfo();
  const subject = `Key ${fingerprintOf(key)} uses ${formatAlgorithm(info)}`;
  if (UNSUPPORTED_CURVE.test(info.curve ?? '')) {
    throw untrusted(`${subject}, which is unsupported.`, 'Releases need an Ed25519, Ed448, NIST or RSA key.');
  }
  if (info.algorithm === 'dsa' || (info.bits ?? MIN_RSA_BITS) < MIN_RSA_BITS) {
    throw untrusted(`${subject}, which is too weak.`);
  }
}

/** Throws unless `signer` belongs to `key`, was never revoked and was valid at `signedAt`. Returns warnings. */
export async function judgeKey(key: PublicKey, signer: SigningKey, signedAt: Date): Promise<string[]> {
  const subject = `${signer === key ? 'Key' : 'Subkey'} ${fingerprintOf(signer)}`;
  const revocation = await findRevocation(key, signer);
  if (revocation) throw untrusted(`${revocation}. The signer chooses the date, so an earlier one excuses nothing.`);
  await key.getSigningKey(signer.getKeyID(), ANY_TIME).catch((error: unknown) => {
    throw untrusted(`${subject} is not certified for signing: ${reasonOf(error)}.`);
  });

  const warnings: string[] = [];
  const expiry = await findExpiry(key, signer);
  if (expiry && expiry <= signedAt) {
    const message = `${subject} expired on ${formatDay(expiry)}, before it signed on ${formatDay(signedAt)}.`;
    throw untrusted(message, 'If the key was renewed, get a fresh copy of it.');
  }
  if (expiry && expiry <= new Date()) warnings.push(`${subject} expired on ${formatDay(expiry)}, after it signed.`);
  if (await isCertifiedWithSha1(key, signer)) warnings.push(`${subject} is certified by a SHA-1 self-signature.`);
  return warnings;
}

/** Describes the revocation of the primary key or the signing subkey. Undefined if neither was revoked. */
export async function findRevocation(key: PublicKey, signer: SigningKey = key): Promise<string | undefined> {
  for (const part of new Set([key, signer])) {
    const anySignature = undefined as unknown as SignaturePacket;
    if (!(await part.isRevoked(anySignature, key.keyPacket, ANY_TIME))) continue;
    const { created, reasonForRevocationFlag: flag } = part.revocationSignatures.at(-1) ?? {};
    const reason = REVOCATION_REASONS[flag ?? 0] ?? 'with no reason given';
    const when = created ? ` on ${formatDay(created)}` : '';
    return `${part === key ? 'Key' : 'Subkey'} ${fingerprintOf(part)} was revoked ${reason}${when}`;
  }
  return undefined;
}

/** The expiry in the newest self-signatures, so that renewals count. A subkey expires with its primary key. */
export async function findExpiry(key: PublicKey, signer: SigningKey = key): Promise<Date | undefined> {
  const ends = [await key.getExpirationTime(), isSubkey(signer) ? await signer.getExpirationTime(ANY_TIME) : null];
  return ends.filter((end) => end instanceof Date).sort((a, b) => a.getTime() - b.getTime())[0];
}

async function isCertifiedWithSha1(key: PublicKey, signer: SigningKey): Promise<boolean> {
  const user = await key.getPrimaryUser(ANY_TIME).catch(() => undefined);
  const binding = isSubkey(signer) ? await signer.verify(ANY_TIME) : undefined;
  return [user?.selfCertification, binding].some((signature) => signature?.hashAlgorithm === enums.hash.sha1);
}

/** The key's primary user id, or '' if it has none with a valid self-signature. */
export async function findUserName(key: PublicKey): Promise<string> {
  const primary = await key.getPrimaryUser(ANY_TIME).catch(() => undefined);
  return primary?.user.userID?.userID ?? '';
}

function isSubkey(key: SigningKey): key is Subkey {
  return 'mainKey' in key;
}
