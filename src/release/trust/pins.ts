import { join, resolve } from 'node:path';
import { BridgeError } from '../../core/base/errors.js';
import type { Home } from '../../core/base/home.js';
import { INSTALL_ROOT } from '../../core/base/installation.js';
import { isWithin, realPath } from '../../core/base/paths.js';
import { fingerprintOf } from '../pgp/keys.js';
import { SIGNERS_FILE } from '../project.js';
import { formatSome, untrusted } from '../refusals.js';
import { fingerprintOfKey, isSshKey, type Key, mergeCopies, parseFingerprint, readKeyFiles } from './keys.js';
import { readSignersFile } from './signers-file.js';

/** A primary key that the user trusts to sign releases. */
export type Pin = { key: Key; retiredAt?: Date };

export type PinOptions = { home: Home; repo: string; keyFiles?: string[]; fingerprints?: string[] };

const INSTALLED_SIGNERS = join(INSTALL_ROOT, SIGNERS_FILE);

export function homeSigners(home: Home): string {
  return join(home.root, 'release-signers.json');
}

/** The home's list comes last, so that the limits which the owner set on an SSH key are the ones that hold. */
export function storedSigners(home: Home): string[] {
  return [INSTALLED_SIGNERS, homeSigners(home)];
}

/** The trusted keys: those in `keyFiles`, else the stored ones, which `fingerprints` can narrow down. */
export async function loadPins({ home, repo, keyFiles = [], fingerprints = [] }: PinOptions): Promise<Pin[]> {
  if (keyFiles.length > 0) return pinsFromKeyFiles(keyFiles, fingerprints);
  const wanted = fingerprints.map(parseFingerprint);
  // If this program runs from the clone being verified, ignore its signers: the release would vouch for itself.
  const checksItself = isWithin(INSTALL_ROOT, realPath(resolve(repo)));
  const stored = await readPins(checksItself ? [homeSigners(home)] : storedSigners(home));
  if (wanted.length === 0) return stored;
  return wanted.map((fingerprint) => {
    const pin = findPin(stored, fingerprint);
    if (pin) return pin;
    throw untrusted(`Key ${fingerprint} is not among the trusted keys.`, 'Give its key file too, with --key.');
  });
}

/** A key file proves nothing by itself: only the keys whose fingerprints the user states are taken from it. */
export async function pinsFromKeyFiles(files: string[], fingerprints: string[]): Promise<Pin[]> {
  const wanted = new Set(fingerprints.map(parseFingerprint));
  const keys = await readKeyFiles(files);
  const held = `The key file holds ${formatSome([...keys.keys()])}.`;
  if (wanted.size === 0) {
    const action = 'Confirm the fingerprint through a channel other than the download, and give it with --fingerprint.';
    throw new BridgeError('usage', `A key needs a fingerprint. ${held}`, action);
  }
  return [...wanted].map((fingerprint) => {
    const key = keys.get(fingerprint);
    if (key) return { key };
    const owner = [...keys.values()].find(
      (other) => !isSshKey(other) && other.subkeys.map(fingerprintOf).includes(fingerprint),
    );
    if (owner) throw untrusted(`${fingerprint} is a subkey.`, `Pin its primary key, ${fingerprintOfKey(owner)}.`);
    throw untrusted(`Key ${fingerprint} is not in the key file. ${held}`, 'Get the key from its owner again.');
  });
}

export async function readPins(files: string[]): Promise<Pin[]> {
  return mergePins((await Promise.all(files.map(readSignersFile))).flat());
}

/** Merges pins of the same key. A revocation or retirement in any copy applies to the result. */
export async function mergePins(pins: Pin[]): Promise<Pin[]> {
  const merged = new Map<string, Pin>();
  for (const { key, retiredAt } of pins) {
    const known = merged.get(fingerprintOfKey(key));
    const earliest = known?.retiredAt && (!retiredAt || known.retiredAt < retiredAt) ? known.retiredAt : retiredAt;
    merged.set(fingerprintOfKey(key), { key: await mergeCopies(known?.key, key), retiredAt: earliest });
  }
  return [...merged.values()];
}

export function findPin(pins: Pin[], fingerprint: string): Pin | undefined {
  return pins.find(({ key }) => fingerprintOfKey(key) === fingerprint);
}
