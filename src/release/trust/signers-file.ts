// The format of release-signers.json, in a home, an installed copy or a checkout.
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { readKey } from 'openpgp';
import { attempt } from '../../core/base/attempt.js';
import { readSettingsFile } from '../../core/base/config/settings-file.js';
import { BridgeError } from '../../core/base/errors.js';
import { dig, digString, parseJson } from '../../core/base/text/json.js';
import { isLimit, parseSshKeys, type SshKey } from '../ssh/keys.js';
import { describeKey, fingerprintOfKey, isSshKey, type Key } from './keys.js';
import type { Pin } from './pins.js';

/** SSH keys have a list of their own, so that a version which knows none can still read the file after a rollback. */
type List = 'signers' | 'ssh_signers';

export async function readSignersFile(file: string): Promise<Pin[]> {
  const text = readSettingsFile(file);
  if (text === undefined) return [];
  const json = parseJson(text);
  const read = (list: List, signers: unknown): Promise<Pin[]> => {
    if (!Array.isArray(signers)) throw invalid(file, `is not JSON with a list named ${list}`);
    return Promise.all(signers.map((signer, index) => parseSigner(signer, file, list, index)));
  };
  return [
    ...(await read('signers', dig(json, 'signers'))),
    ...(await read('ssh_signers', dig(json, 'ssh_signers') ?? [])),
  ];
}

export async function writeSignersFile(file: string, pins: Pin[], mode?: number): Promise<void> {
  const signers = await Promise.all(pins.filter(({ key }) => !isSshKey(key)).map(formatPin));
  const ssh = await Promise.all(pins.filter(({ key }) => isSshKey(key)).map(formatPin));
  const lists = { signers, ssh_signers: ssh.length > 0 ? ssh : undefined };
  const { default: writeFileAtomic } = await import('write-file-atomic');
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  await writeFileAtomic(file, `${JSON.stringify(lists, null, 2)}\n`, { mode });
}

async function formatPin({ key, retiredAt }: Pin): Promise<object> {
  return {
    fingerprint: fingerprintOfKey(key),
    name: (await describeKey(key)).name,
    retired_at: retiredAt?.toISOString(),
    ...(isSshKey(key) ? { key: key.text, limits: key.limits } : { key: key.armor() }),
  };
}

/** People who review this file read the fingerprint and not the key, so the two must agree. */
async function parseSigner(signer: unknown, file: string, list: List, index: number): Promise<Pin> {
  const where = `${list}[${index}]`;
  const key = list === 'signers' ? await parsePgpKey(signer) : parseSshKey(signer, file, where);
  if (!key || fingerprintOfKey(key) !== digString(signer, 'fingerprint')) {
    throw invalid(file, `has no key in ${where} that matches its fingerprint`);
  }
  const retired = dig(signer, 'retired_at') ?? undefined;
  const retiredAt = retired === undefined ? undefined : new Date(String(retired));
  if (Number.isNaN(retiredAt?.getTime())) throw invalid(file, `has a ${where}.retired_at that is no date`);
  return { key, retiredAt };
}

async function parsePgpKey(signer: unknown): Promise<Key | undefined> {
  return (await readKey({ armoredKey: digString(signer, 'key') ?? '' }).catch(() => undefined))?.toPublic();
}

function parseSshKey(signer: unknown, file: string, where: string): SshKey | undefined {
  const limits = dig(signer, 'limits') ?? [];
  if (!Array.isArray(limits) || !limits.every(isLimit)) {
    throw invalid(file, `has ${where}.limits that are not a list of allowed-signers options`);
  }
  const key = attempt(() => parseSshKeys(digString(signer, 'key') ?? ''))?.[0];
  return key && { ...key, name: digString(signer, 'name') ?? '', limits: [...key.limits, ...limits] };
}

function invalid(file: string, problem: string): BridgeError {
  const action = 'Restore it, or delete it and add the keys again with `bridge release trust add`.';
  return new BridgeError('config_invalid', `${file} ${problem}.`, action);
}
