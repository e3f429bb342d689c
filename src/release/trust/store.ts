import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { BridgeError } from '../../core/base/errors.js';
import type { Home } from '../../core/base/home.js';
import { whileEditing } from '../../core/os/flock.js';
import { SIGNERS_FILE } from '../project.js';
import { describeKey, fingerprintOfKey, parseFingerprint, requireUsableKey } from './keys.js';
import { findPin, homeSigners, mergePins, type Pin, pinsFromKeyFiles, readPins, storedSigners } from './pins.js';
import { writeSignersFile } from './signers-file.js';

export type TrustedKey = {
  fingerprint: string;
  name: string;
  algorithm: string;
  status: 'active' | 'expired' | 'retired' | 'revoked';
  expires_at: string | null;
  retired_at: string | null;
  source: 'home' | 'installation' | 'manifest';
};

export type TrustList = { ok: true; file: string; keys: TrustedKey[] };

/** An editable list of trusted signers, which adds to those that came with the installed copy. */
export class TrustStore {
  private constructor(
    private readonly file: string,
    private readonly source: 'home' | 'manifest',
    private readonly visible: string[] = [file],
  ) {}

  static inHome(home: Home): TrustStore {
    return new TrustStore(homeSigners(home), 'home', storedSigners(home));
  }

  static inCheckout(folder: string): TrustStore {
    const file = join(resolve(folder), SIGNERS_FILE);
    if (existsSync(file)) return new TrustStore(file, 'manifest');
    throw new BridgeError('usage', `There is no ${file}.`, 'Use --manifest at the top of a checkout.');
  }

  async list(): Promise<TrustList> {
    const own = await readPins([this.file]);
    const keys = (await this.visiblePins()).map((pin) =>
      describePin(pin, findPin(own, fingerprintOfKey(pin.key)) ? this.source : 'installation'),
    );
    return { ok: true, file: this.file, keys: await Promise.all(keys) };
  }

  /** Adding a key again brings in its renewals, subkeys and revocations. */
  async add(keyFile: string, fingerprints: string[]): Promise<TrustList> {
    const pins = await pinsFromKeyFiles([keyFile], fingerprints);
    for (const { key } of pins) requireUsableKey(key);
    return this.merge(pins);
  }

  async retire(fingerprint: string): Promise<TrustList> {
    const pin = findPin(await this.visiblePins(), parseFingerprint(fingerprint));
    if (!pin) throw new BridgeError('usage', `Key ${fingerprint} is not trusted.`, 'See `bridge release trust`.');
    return this.merge([{ key: pin.key, retiredAt: new Date() }]);
  }

  async remove(fingerprint: string): Promise<TrustList> {
    return this.edit((own) => {
      const pin = findPin(own, parseFingerprint(fingerprint));
      if (pin) return own.filter((other) => other !== pin);
      const action = 'See `bridge release trust`. A key that came with the installation can only be retired.';
      throw new BridgeError('usage', `Key ${fingerprint} is not in ${this.file}.`, action);
    });
  }

  private visiblePins(): Promise<Pin[]> {
    return readPins(this.visible);
  }

  private merge(pins: Pin[]): Promise<TrustList> {
    return this.edit((own) => mergePins([...own, ...pins]));
  }

  private async edit(change: (own: Pin[]) => Pin[] | Promise<Pin[]>): Promise<TrustList> {
    await whileEditing(this.file, async () => {
      const pins = await change(await readPins([this.file]));
      await writeSignersFile(this.file, pins, this.source === 'home' ? 0o600 : undefined);
    });
    return this.list();
  }
}

async function describePin({ key, retiredAt }: Pin, source: TrustedKey['source']): Promise<TrustedKey> {
  const { name, algorithm, expiry, revoked } = await describeKey(key);
  let status: TrustedKey['status'] = expiry && expiry <= new Date() ? 'expired' : 'active';
  if (retiredAt) status = 'retired';
  if (revoked) status = 'revoked';
  return {
    fingerprint: fingerprintOfKey(key),
    name,
    algorithm,
    status,
    expires_at: expiry?.toISOString() ?? null,
    retired_at: retiredAt?.toISOString() ?? null,
    source,
  };
}
