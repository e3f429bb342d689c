// SSH public keys, as a .pub file or an allowed-signers file gives them.
import { createHash } from 'node:crypto';
import { reasonOf, untrusted } from '../refusals.js';
import { decodeBase64, readFields } from './wire.js';

export type SshKey = {
  fingerprint: string;
  type: string;
  /** The size of an RSA key. */
  bits?: number;
  /** The type and the key in base64, as in a .pub file. */
  text: string;
  /** The principals or the comment. It is only a label: trust rests on the fingerprint. */
  name: string;
  /** The options of each allowed-signers line for this key. One must admit a signature, unless there are none. */
  limits: string[];
};

const KEY = /(?<type>(?:ssh|ecdsa|sk)-[\w@.-]{1,60})[ \t]+(?<base64>AAAA\S+)/;
const WORD = /(?:[^\s"]|"[^"]*")+/.source;
const LINE = new RegExp(`^(?:(?<principals>${WORD})\\s+(?:(?<options>${WORD})\\s+)??)??${KEY.source}(?<comment>.*)$`);
const LIMIT = /(?:namespaces="[^"\\\p{Cc}]*"|valid-(?:after|before)="\d{8}(?:\d{4}|\d{6})?Z?")/u.source;
const LIMITS = new RegExp(`^${LIMIT}(?:,${LIMIT})*$`, 'iu');
const SUPPORTED_TYPE = /^(ssh-rsa|(sk-)?(ssh-ed25519|ecdsa-sha2-nistp(256|384|521))(@openssh\.com)?)$/;
const MIN_RSA_BITS = 2048;

export function isSshKeyFile(bytes: Buffer): boolean {
  return !bytes.includes(0) && !bytes.includes('-----BEGIN PGP') && KEY.test(bytes.toString());
}

export function sshFingerprintOf(blob: Buffer): string {
  return `SHA256:${createHash('sha256').update(blob).digest('base64').replace(/=$/, '')}`;
}

/** Leaves out certificate authorities, whose keys sign other keys and no releases. Throws on a malformed line. */
export function parseSshKeys(text: string): SshKey[] {
  const keys = new Map<string, SshKey>();
  for (const [index, line] of text.split('\n').entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    try {
      const key = parseLine(line.trim());
      if (!key) continue;
      const known = keys.get(key.fingerprint);
      if (!known) keys.set(key.fingerprint, key);
      else if (known.limits.length > 0 && key.limits.length > 0) known.limits.push(...key.limits);
      else known.limits = [];
    } catch (error) {
      throw new Error(`on line ${index + 1}, ${reasonOf(error)}`);
    }
  }
  if (keys.size === 0) throw new Error('it names only certificate authorities, which are unsupported');
  return [...keys.values()];
}

function parseLine(line: string): SshKey | undefined {
  const { principals, options, type, base64, comment = '' } = LINE.exec(line)?.groups ?? {};
  if (!type || !base64) throw new Error('there is no public key');
  // Taking options for a name would drop the limits that they set.
  if (/="|^cert-authority(,|$)/i.test(principals ?? '')) throw new Error('the options have no name before them');
  if (/(^|,)cert-authority(,|$)/i.test(options ?? '')) return undefined;
  if (options && !isLimit(options)) throw new Error('an option is unknown or malformed');
  const blob = decodeBase64(base64);
  const [inner, , modulus] = readFields(blob, type === 'ssh-rsa' ? 3 : 2);
  if (inner?.toString() !== type) throw new Error('the key is not of the type that it states');
  return {
    fingerprint: sshFingerprintOf(blob),
    type,
    bits: modulus && BigInt(`0x0${modulus.toString('hex')}`).toString(2).length,
    text: `${type} ${base64}`,
    name: principals ?? comment.trim(),
    limits: options ? [options] : [],
  };
}

export function isLimit(options: unknown): options is string {
  return typeof options === 'string' && LIMITS.test(options);
}

/** Merges two copies of a key. The later one's limits replace the earlier's, but a bare copy lifts none. */
export function mergeSshKeys(known: SshKey | undefined, key: SshKey): SshKey {
  return known && key.limits.length === 0 ? known : key;
}

export function formatSshAlgorithm({ type, bits }: SshKey): string {
  return bits ? `${type} ${bits}` : type;
}

export function requireStrongSshKey(key: SshKey): void {
  const subject = `Key ${key.fingerprint} uses ${formatSshAlgorithm(key)}`;
  if (key.type === 'ssh-dss' || (key.bits ?? MIN_RSA_BITS) < MIN_RSA_BITS) {
    throw untrusted(`${subject}, which is too weak.`);
  }
  if (!SUPPORTED_TYPE.test(key.type)) {
    throw untrusted(`${subject}, which is unsupported.`, 'Releases need a plain Ed25519, ECDSA or RSA key.');
  }
}

/** The last `valid-before`, read as UTC. Undefined if any of the key's lines has none. */
export function findSshExpiry({ limits }: SshKey): Date | undefined {
  const ends = limits.map((options) => /valid-before="(\d+)/i.exec(options)?.[1]?.padEnd(14, '0'));
  if (ends.includes(undefined)) return undefined;
  const last = ends.sort().at(-1);
  const date = new Date(last?.replace(/(....)(..)(..)(..)(..)(..)/, '$1-$2-$3T$4:$5:$6Z') ?? Number.NaN);
  return Number.isNaN(date.getTime()) ? undefined : date;
}
