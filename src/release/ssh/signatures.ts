// Signatures made by `ssh-keygen -Y sign`. We read only whose they claim to be, and ssh-keygen does the checking.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { basicEnvironment } from '../../core/os/environment.js';
import { type Chunks, streamProgram } from '../../core/os/run-stream.js';
import { withScratchFolder } from '../files.js';
import { broken, formatDay, reasonOf, untrusted } from '../refusals.js';
import { type SshKey, sshFingerprintOf } from './keys.js';
import { decodeBase64, readFields } from './wire.js';

export type SshSignature = { armored: string; fingerprint: string; keyType: string; namespace: string };

/** `namespace` is the purpose that the signer must have stated. The key's limits are judged as of `date`. */
export type SshClaim = { subject: string; read: () => Chunks; namespace: 'git' | 'file'; date: Date };

const BEGIN = '-----BEGIN SSH SIGNATURE-----';
const END = '-----END SSH SIGNATURE-----';
const PREAMBLE = Buffer.from('SSHSIG\0\0\0\x01');

export function isSshSigned(bytes: Buffer): boolean {
  return bytes.includes(BEGIN);
}

/** Parses one or more armored blocks, with no text around them. */
export function parseSshSignatures(bytes: Buffer, subject: string): SshSignature[] {
  try {
    const blocks = new TextDecoder().decode(bytes).split(END);
    if (blocks.length === 1) throw new Error('it is cut short');
    if (/[^\r\n\t ]/.test(blocks.pop() ?? '') || blocks.some((block) => !block.trimStart().startsWith(BEGIN))) {
      throw new Error('it has unsigned text outside the signature block');
    }
    return blocks.map((block) =>
      parseBlock(
        block
          .trimStart()
          .slice(BEGIN.length)
          .replace(/[\r\n]/g, ''),
      ),
    );
  } catch (error) {
    throw broken(`The signature of ${subject} cannot be used: ${reasonOf(error)}.`);
  }
}

function parseBlock(base64: string): SshSignature {
  const bytes = decodeBase64(base64);
  if (!bytes.subarray(0, PREAMBLE.length).equals(PREAMBLE)) throw new Error('its kind is unsupported');
  const [key = Buffer.alloc(0), namespace] = readFields(bytes.subarray(PREAMBLE.length), 2);
  return {
    armored: `${BEGIN}\n${base64}\n${END}\n`,
    fingerprint: sshFingerprintOf(key),
    keyType: String(readFields(key, 1)[0]),
    namespace: String(namespace),
  };
}

/** Throws unless `key` signed the content, for this purpose and within its limits. */
export async function verifySshSignature(signature: SshSignature, key: SshKey, claim: SshClaim): Promise<void> {
  const { subject, namespace, date } = claim;
  if (signature.namespace !== namespace) {
    throw broken(
      `The signature of ${subject} is for the namespace ${reasonOf(signature.namespace)}, not ${namespace}.`,
    );
  }
  await withScratchFolder(async (cwd) => {
    const lines = (key.limits.length > 0 ? key.limits : ['']).map((options) => `signer ${options} ${key.text}\n`);
    writeFileSync(join(cwd, 'signers'), lines.join(''));
    writeFileSync(join(cwd, 'signature'), signature.armored);
    const env = { ...basicEnvironment(), TZ: 'UTC' };
    const run = (...args: string[]): ReturnType<typeof streamProgram> =>
      streamProgram(
        { file: 'ssh-keygen', args: [...args, '-n', namespace, '-s', 'signature'], cwd, env },
        claim.read(),
      );

    const time = key.limits.length > 0 ? [`-Overify-time=${date.toISOString().replace(/\D/g, '').slice(0, 14)}`] : [];
    if ((await run('-Y', 'verify', '-f', 'signers', '-I', 'signer', ...time)).ok) return;
    // ssh-keygen exits alike for a false signature and for a key outside its limits. This checks the first alone.
    const { ok, stderr } = await run('-Y', 'check-novalidate');
    if (!ok) throw broken(`The signature of ${subject} does not match what it signs (${reasonOf(stderr)}).`);
    const refusal = `ssh-keygen does not allow key ${key.fingerprint} to sign ${subject} as of ${formatDay(date)}`;
    throw untrusted(`${refusal}. Its limits: ${key.limits.join(' or ') || 'none'}.`);
  });
}
