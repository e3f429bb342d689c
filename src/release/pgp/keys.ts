import { type PublicKey, readKeys, readSignature, type SignaturePacket, unarmor } from 'openpgp';

/** Passed as a date, this makes openpgp skip its date checks. Its docs allow null, but its types do not. */
export const ANY_TIME = null as unknown as Date;

const KEY_BLOCK = /^-----BEGIN PGP (?:PUBLIC|PRIVATE) KEY BLOCK-----/m;

export function fingerprintOf(key: { getFingerprint(): string }): string {
  return key.getFingerprint().toUpperCase();
}

/** Merges two copies of a key, keeping the renewals, subkeys and revocations of both. */
export async function mergeKeys(known: PublicKey | undefined, key: PublicKey): Promise<PublicKey> {
  return known ? known.update(key, ANY_TIME) : key;
}

/** Adds the public keys of a file, armored or binary, by fingerprint. */
export async function addPgpKeys(keys: Map<string, PublicKey>, bytes: Buffer): Promise<void> {
  for (const binaryKeys of await splitBlocks(bytes)) {
    const certificate = await readSignature({ binarySignature: binaryKeys }).catch(() => undefined);
    if (certificate?.packets.length) {
      for (const packet of certificate.packets) applyRevocation(keys, packet);
      continue;
    }
    for (const key of await readKeys({ binaryKeys })) {
      keys.set(fingerprintOf(key), await mergeKeys(keys.get(fingerprintOf(key)), key.toPublic()));
    }
  }
}

/** openpgp reads only the first block of a file, and a KEYS file has many, with prose between them. */
async function splitBlocks(bytes: Buffer): Promise<Uint8Array[]> {
  const [, ...bodies] = new TextDecoder().decode(bytes).split(KEY_BLOCK);
  if (bodies.length === 0) return [bytes];
  const blocks: Uint8Array[] = [];
  for (const body of bodies) blocks.push(await decodeArmor(`-----BEGIN PGP PUBLIC KEY BLOCK-----${body}`));
  return blocks;
}

export async function decodeArmor(armored: string): Promise<Uint8Array> {
  // Given a string, openpgp returns bytes and no stream.
  return (await unarmor(armored)).data as unknown as Uint8Array;
}

/** A revocation certificate is a key block that holds only a signature. */
function applyRevocation(keys: Map<string, PublicKey>, packet: SignaturePacket): void {
  const key = [...keys.values()].find((candidate) => candidate.getKeyID().equals(packet.issuerKeyID));
  if (!key) throw new Error('it holds a signature or revocation, without the key before it');
  key.revocationSignatures.push(packet);
}
