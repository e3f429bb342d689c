// The OpenAI runtime key with which tunnel-client signs in.
import { chmodSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readSettingsFile } from '../../../core/base/config/settings-file.js';
import { writeSettingsFile } from '../../../core/base/config/write-file.js';
import { BridgeError } from '../../../core/base/errors.js';
import type { Home } from '../../../core/base/home.js';
import { userConfigFolder } from '../../../core/os/places.js';

export const KEY_VARIABLE = 'CONTROL_PLANE_API_KEY';

const MAX_KEY_CHARS = 4096;

export type KeyStatus = { saved: boolean; file: string; private: boolean; in_environment: boolean };

/** Outside `state/`, which each upgrade copies, so that clearing the key leaves none behind. */
export function keyFile(home: Home): string {
  return join(home.root, 'tunnel-key');
}

/** A key that hermes-mcp-bridge saved counts while the home has none. */
export function locateKey(home: Home): Pick<KeyStatus, 'file' | 'private'> {
  const [found] = [keyFile(home), userConfigFolder('hermes-mcp-bridge/openai-runtime-api-key')].flatMap((file) => {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats ? [{ file, private: (stats.mode & 0o077) === 0 }] : [];
  });
  return found ?? { file: keyFile(home), private: true };
}

export function keyStatus(home: Home): KeyStatus {
  const saved = readSavedKey(home) !== undefined;
  return { saved, ...locateKey(home), in_environment: Boolean(process.env[KEY_VARIABLE]) };
}

/** From the environment, else from the saved file. */
export function readKey(home: Home): string | undefined {
  return unquote(process.env[KEY_VARIABLE] ?? '') || readSavedKey(home);
}

export function readSavedKey(home: Home): string | undefined {
  return unquote(readSettingsFile(locateKey(home).file) ?? '') || undefined;
}

/** The key in what was typed or pasted. tunnel-client accepts no other characters. */
export function parseKey(typed: string): string {
  const key = unquote(typed);
  if (/^[\w-]+$/.test(key) && key.length <= MAX_KEY_CHARS) return key;
  const message = `A key is one word of 1 to ${MAX_KEY_CHARS} ASCII letters, digits, hyphens and underscores.`;
  throw new BridgeError('invalid_argument', message, 'Copy it again, with nothing around it.');
}

export function saveKey(home: Home, typed: string): void {
  const key = parseKey(typed);
  // A replaced file keeps its permissions, so make it private first.
  const saved = locateKey(home);
  if (saved.file === keyFile(home) && !saved.private) chmodSync(keyFile(home), 0o600);
  writeSettingsFile(keyFile(home), key);
}

/** Leaves a key saved by hermes-mcp-bridge, so that the owner can go back to that program. */
export function clearKey(home: Home): void {
  rmSync(keyFile(home), { force: true });
}

/** A key that is copied from a script or an env file often comes with its quotes. */
function unquote(text: string): string {
  return text.trim().replace(/^(["'])(.*)\1$/, '$2');
}
