import { readFileSync, statSync } from 'node:fs';
import { BridgeError, systemCode } from '../errors.js';
import { MIB } from '../text/sizes.js';

const MAX_SETTINGS_BYTES = 4 * MIB;

/** The text of a file that people edit, without a BOM; undefined if there is no such file. */
export function readSettingsFile(path: string, maxBytes = MAX_SETTINGS_BYTES): string | undefined {
  const refuse = (problem: string, action: string): BridgeError =>
    new BridgeError('config_invalid', `${path} ${problem}.`, action);
  let bytes: Buffer;
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > maxBytes) {
      throw refuse(`is not a regular file of at most ${maxBytes / MIB} MiB`, 'Check that this is the right path.');
    }
    bytes = readFileSync(path);
  } catch (error) {
    if (error instanceof BridgeError) throw error;
    if (systemCode(error) === 'ENOENT') return undefined;
    throw refuse(`cannot be read (${systemCode(error)})`, 'Check its path, owner and mode.');
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw refuse('is not UTF-8 text', 'Save it as UTF-8.');
  }
}
