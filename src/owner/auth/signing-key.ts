import { createPrivateKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Runtime } from '../../core/base/bridge/runtime.js';
import { writeSettingsFile } from '../../core/base/config/write-file.js';
import { BridgeError } from '../../core/base/errors.js';
import { stateFolder } from '../../core/base/home.js';

/** The key that signs access tokens. It is made on first use. */
export function loadSigningKey({ home, db }: Runtime): KeyObject {
  const file = join(stateFolder(home), 'signing-key.pem');
  db.transaction(() => {
    if (existsSync(file)) return;
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    writeSettingsFile(file, String(privateKey.export({ type: 'pkcs8', format: 'pem' })));
  });
  try {
    return createPrivateKey(readFileSync(file));
  } catch (cause) {
    const action = 'Delete it. A new one is made, and clients stay signed in.';
    throw new BridgeError('storage_error', `The signing key ${file} cannot be read.`, action, { cause });
  }
}
