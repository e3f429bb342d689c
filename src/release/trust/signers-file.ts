// The format of release-signers.json, in a home, an installed copy or a checkout.
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { readKey } from 'openpgp';
import { readSettingsFile } from '../../core/base/config/settings-file.js';
import { BridgeError } from '../../core/base/errors.js';
import { dig, digString, parseJson } from '../../core/base/text/json.js';
import { fingerprintOf } from '../pgp/keys.js';
import { findUserName } from '../pgp/standing.js';
import type { Pin } from './pins.js';

export async function readSignersFile(file: string): Promise<Pin[]> {
  const text = readSettingsFile(file);
  if (text === undefined) return [];
  const signers = dig(parseJson(text), 'signers');
  if (!Array.isArray(signers)) throw invalid(file, 'is not JSON with a list named signers');
  return Promise.all(signers.map((signer, index) => parseSigner(signer, file, index)));
}

export async function writeSignersFile(file: string, pins: Pin[], mode?: number): Promise<void> {
  const signers = await Promise.all(
    pins.map(async ({ key, retiredAt }) => ({
      fingerprint: fingerprintOf(key),
      name: await findUserName(key),
      retired_at: retiredAt?.toISOString(),
      key: key.armor(),
    })),
  );
  const { default: writeFileAtomic } = await import('write-file-atomic');
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  await writeFileAtomic(file, `${JSON.stringify({ signers }, null, 2)}\n`, { mode });
}

/** People who review this file read the fingerprint and not the key, so the two must agree. */
async function parseSigner(signer: unknown, file: string, index: number): Promise<Pin> {
  const key = await readKey({ armoredKey: digString(signer, 'key') ?? '' }).catch(() => undefined);
  if (!key || fingerprintOf(key) !== digString(signer, 'fingerprint')) {
    throw invalid(file, `has no key in signers[${index}] that matches its fingerprint`);
  }
  const retired = dig(signer, 'retired_at') ?? undefined;
  const retiredAt = retired === undefined ? undefined : new Date(String(retired));
  if (Number.isNaN(retiredAt?.getTime())) throw invalid(file, `has a signers[${index}].retired_at that is no date`);
  return { key: key.toPublic(), retiredAt };
}

function invalid(file: string, problem: string): BridgeError {
  const action = 'Restore it, or delete it and add the keys again with `bridge release trust add`.';
  return new BridgeError('config_invalid', `${file} ${problem}.`, action);
}
