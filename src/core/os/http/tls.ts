import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import { BridgeError, systemCode } from '../../base/errors.js';

/** Paths of PEM files. */
export type TlsFiles = { cert: string; key: string };

/** Reads both files, and checks that the key belongs to the certificate. */
export function readTls({ cert, key }: TlsFiles): { cert: Buffer; key: Buffer } {
  try {
    const pair = { cert: readFileSync(cert), key: readFileSync(key) };
    createSecureContext(pair);
    return pair;
  } catch (cause) {
    const message = `The certificate ${cert} and key ${key} cannot be used (${systemCode(cause)}).`;
    throw new BridgeError('config_invalid', message, 'Name a PEM certificate and its unencrypted key.', { cause });
  }
}
