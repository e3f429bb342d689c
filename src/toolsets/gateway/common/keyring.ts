// AES-256-GCM with keys from a file, one on each line. The first key encrypts; the others only decrypt old data.
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { readSettingsFile } from '../../../core/base/config/settings-file.js';
import { writeSettingsFile } from '../../../core/base/config/write-file.js';
import { BridgeError } from '../../../core/base/errors.js';
import { sha256 } from '../../../core/base/text/sha256.js';
import { whileEditingNow } from '../../../core/os/flock.js';

export type Sealed = { key_id: string; sealed: Buffer };

type Key = { id: string; secret: Buffer };

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export class Keyring {
  private loaded?: { stamp: string; keys: [Key, ...Key[]] };

  constructor(readonly file: string) {}

  get currentId(): string {
    return this.keys[0].id;
  }

  /** Adds a new key, which encrypts from now on. Earlier keys stay, since backups need them. */
  addKey(): void {
    whileEditingNow(this.file, () => {
      const earlier = readSettingsFile(this.file) ?? '';
      writeSettingsFile(this.file, `${randomBytes(32).toString('hex')}\n${earlier}`);
    });
  }

  /** `label` names the row that the bytes belong to. Decrypting needs the same label, so rows cannot be swapped. */
  seal(label: string, plain: Buffer): Sealed {
    const [{ id, secret }] = this.keys;
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, secret, nonce).setAAD(Buffer.from(label));
    return { key_id: id, sealed: Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]) };
  }

  open(label: string, { key_id, sealed }: Sealed): Buffer {
    const { secret } = this.find(key_id);
    try {
      const decipher = createDecipheriv(CIPHER, secret, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
      decipher.setAAD(Buffer.from(label)).setAuthTag(sealed.subarray(-TAG_BYTES));
      return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
    } catch (cause) {
      const action = 'Restore the database from a backup.';
      throw new BridgeError('storage_error', `The stored ${label} is damaged.`, action, { cause });
    }
  }

  /** Throws unless data sealed under each of `ids` can be opened. */
  verifyHolds(ids: string[]): void {
    for (const id of ids) this.find(id);
  }

  private find(id: string): Key {
    const key = this.keys.find((known) => known.id === id);
    if (key) return key;
    const message = `Stored data is encrypted with key ${id}, which is not in ${this.file}. Nothing was changed.`;
    throw new BridgeError('config_invalid', message, 'Put that key back in the file, from its backup.');
  }

  /** Reads the file again when it changes, so that a running broker picks up a new key. */
  private get keys(): [Key, ...Key[]] {
    const stats = statSync(this.file, { throwIfNoEntry: false });
    const stamp = `${stats?.ino}:${stats?.size}:${stats?.ctimeMs}`;
    if (this.loaded?.stamp !== stamp) this.loaded = { stamp, keys: readKeys(this.file) };
    return this.loaded.keys;
  }
}

function readKeys(file: string): [Key, ...Key[]] {
  const action = 'Restore the file from its backup. Nothing was changed.';
  const lines = (readSettingsFile(file) ?? '').split(/\r\n|\r|\n/).map((line) => line.trim());
  const [first, ...others] = lines.flatMap((line, index) => {
    if (line === '' || line.startsWith('#')) return [];
    if (!/^[0-9a-f]{64}$/i.test(line)) {
      throw new BridgeError('config_invalid', `Line ${index + 1} of ${file} is not a key of 64 hex digits.`, action);
    }
    const secret = Buffer.from(line, 'hex');
    return [{ id: sha256(secret).slice(0, 12), secret }];
  });
  if (!first) throw new BridgeError('config_invalid', `${file} is missing, or holds no key.`, action);
  return [first, ...others];
}
