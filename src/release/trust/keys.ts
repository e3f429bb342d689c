// What OpenPGP and SSH keys have in common, so that the list of trusted keys need not tell them apart.
import type { PublicKey } from 'openpgp';
import { BridgeError } from '../../core/base/errors.js';
import { readSmallFile } from '../files.js';
import { addPgpKeys, fingerprintOf, mergeKeys } from '../pgp/keys.js';
import { findExpiry, findRevocation, findUserName, formatAlgorithm, requireStrongKey } from '../pgp/standing.js';
import { reasonOf } from '../refusals.js';
import {
  findSshExpiry,
  formatSshAlgorithm,
  isSshKeyFile,
  mergeSshKeys,
  parseSshKeys,
  requireStrongSshKey,
  type SshKey,
} from '../ssh/keys.js';

export type Key = PublicKey | SshKey;

export type KeyFacts = { name: string; algorithm: string; expiry?: Date; revoked: boolean };

const KEY_ADVICE =
  'Give a public key: the output of `gpg --export --armor FINGERPRINT`, an SSH .pub file or an allowed-signers file.';

export function isSshKey(key: Key): key is SshKey {
  return 'limits' in key;
}

export function fingerprintOfKey(key: Key): string {
  return isSshKey(key) ? key.fingerprint : fingerprintOf(key);
}

/** Takes a fingerprint as gpg, ssh-keygen or a web page prints it. A key id is refused, since one can be forged. */
export function parseFingerprint(text: string): string {
  const ssh = /^SHA256:([A-Z0-9+/]{43})=?$/i.exec(text.trim());
  if (ssh) return `SHA256:${ssh[1]}`;
  const digits = text.replace(/\s|:|^0x/gi, '').toUpperCase();
  if (/^([0-9A-F]{40}|[0-9A-F]{64})$/.test(digits)) return digits;
  const action = "Give all 40 or 64 hex digits, or an SSH key's SHA256:… in full; a short key id can be forged.";
  throw new BridgeError('usage', `${text} is not a full fingerprint.`, action);
}

/** The public keys in some files, by fingerprint. */
export async function readKeyFiles(paths: string[]): Promise<Map<string, Key>> {
  const pgp = new Map<string, PublicKey>();
  const ssh = new Map<string, SshKey>();
  for (const path of paths) {
    const bytes = readSmallFile(path, 'usage');
    if (bytes.includes('-----BEGIN OPENSSH PRIVATE KEY-----')) {
      throw new BridgeError('usage', `${path} is a private SSH key.`, KEY_ADVICE);
    }
    const isSsh = isSshKeyFile(bytes);
    try {
      if (!isSsh) await addPgpKeys(pgp, bytes);
      for (const key of isSsh ? parseSshKeys(new TextDecoder().decode(bytes)) : []) {
        ssh.set(key.fingerprint, mergeSshKeys(ssh.get(key.fingerprint), key));
      }
    } catch (error) {
      const kind = isSsh ? 'a usable SSH' : 'an OpenPGP';
      throw new BridgeError('usage', `${path} is not ${kind} key file: ${reasonOf(error)}.`, KEY_ADVICE);
    }
  }
  return new Map<string, Key>([...pgp, ...ssh]);
}

/** `known` has the same fingerprint as `key`, and so is of the same kind. */
export async function mergeCopies(known: Key | undefined, key: Key): Promise<Key> {
  return isSshKey(key)
    ? mergeSshKeys(known as SshKey | undefined, key)
    : mergeKeys(known as PublicKey | undefined, key);
}

export function requireUsableKey(key: Key): void {
  if (isSshKey(key)) requireStrongSshKey(key);
  else requireStrongKey(key);
}

export async function describeKey(key: Key): Promise<KeyFacts> {
  if (isSshKey(key)) {
    return { name: key.name, algorithm: formatSshAlgorithm(key), expiry: findSshExpiry(key), revoked: false };
  }
  return {
    name: await findUserName(key),
    algorithm: formatAlgorithm(key.getAlgorithmInfo()),
    expiry: await findExpiry(key),
    revoked: (await findRevocation(key)) !== undefined,
  };
}
