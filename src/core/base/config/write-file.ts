import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { BridgeError, systemCode } from '../errors.js';

/** Replaces a file in one step. An existing one keeps its mode, its owner and any link to it; a new one is private. */
export function writeSettingsFile(path: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(path, text, existsSync(path) ? {} : { mode: 0o600 });
  } catch (cause) {
    const message = `${path} cannot be written (${systemCode(cause)}).`;
    throw new BridgeError('storage_error', message, "Check free space, and its folder's owner and mode.", { cause });
  }
}
