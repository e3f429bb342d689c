import { armor, enums, readCleartextMessage, readSignature, SignaturePacket } from 'openpgp';
import { broken, reasonOf } from '../refusals.js';
import { decodeArmor } from './keys.js';

/** Bytes, and the signatures that claim to cover them. */
export type Signed = { data: Buffer; signatures: SignaturePacket[] };

const BEGIN = '-----BEGIN PGP SIGNATURE-----';
const END = '-----END PGP SIGNATURE-----';
const BEGIN_CLEARSIGNED = '-----BEGIN PGP SIGNED MESSAGE-----';

export function isClearsigned(bytes: Buffer): boolean {
  return bytes.includes(BEGIN_CLEARSIGNED);
}

/** Parses a detached signature, binary or in armored blocks with no text around them. Returns at least one. */
export function parseSignatures(bytes: Buffer, subject: string): Promise<SignaturePacket[]> {
  return parsing(subject, async () => {
    const blocks = bytes.includes(BEGIN) ? await decodeBlocks(new TextDecoder().decode(bytes)) : [bytes];
    const signatures: SignaturePacket[] = [];
    for (const binarySignature of blocks) {
      const { packets } = await readSignature({ binarySignature });
      if (packets.length === 0) throw new Error('it holds no signature');
      if (!packets.every((packet) => packet instanceof SignaturePacket)) throw new Error('its kind is unsupported');
      for (const packet of packets) signatures.push(packet);
    }
    return signatures;
  });
}

/** Returns only the signed text. Lines outside the block are refused, since `sha256sum -c` would obey them. */
export async function parseClearsigned(bytes: Buffer, subject: string): Promise<Signed> {
  const cleartextMessage = new TextDecoder().decode(bytes).trim();
  const data = await parsing(subject, async () => {
    if (!cleartextMessage.startsWith(BEGIN_CLEARSIGNED)) throw new Error('it has unsigned text before the signed part');
    return Buffer.from((await readCleartextMessage({ cleartextMessage })).getText().replaceAll('\n', '\r\n'));
  });
  const block = cleartextMessage.slice(cleartextMessage.indexOf(`\n${BEGIN}`) + 1);
  return { data, signatures: await parseSignatures(Buffer.from(block), subject) };
}

async function decodeBlocks(text: string): Promise<Uint8Array[]> {
  const blocks = text.split(END);
  if (blocks.length === 1) throw new Error('it is cut short');
  if (/[^\r\n\t ]/.test(blocks.pop() ?? '') || blocks.some((block) => !block.trimStart().startsWith(BEGIN))) {
    throw new Error('it has unsigned text outside the signature block');
  }
  const decoded: Uint8Array[] = [];
  for (const block of blocks) {
    const data = await decodeArmor(block.trimStart() + END);
    // openpgp ignores the checksum and stray characters, and so would pass a damaged file.
    const canonical = [true, false].map((sum) => armor(enums.armor.signature, data, undefined, undefined, '', sum));
    if (!canonical.some((form) => bodyOf(form) === bodyOf(block + END))) throw new Error('its armor is damaged');
    decoded.push(data);
  }
  return decoded;
}

/** The lines of an armored block, less the `Comment:` and `Version:` ones. */
function bodyOf(armored: string): string {
  const lines = armored.split('\n').filter((line) => !/^\w+: /.test(line));
  return lines.join('').replace(/[\r\t ]/g, '');
}

async function parsing<Result>(subject: string, parse: () => Promise<Result>): Promise<Result> {
  try {
    return await parse();
  } catch (error) {
    throw broken(`The signature of ${subject} cannot be used: ${reasonOf(error)}.`);
  }
}
