// Which installed version a home runs. Launchers of older versions read this file too, so only ever add fields.
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { BridgeError } from '../../core/base/errors.js';
import type { Home } from '../../core/base/home.js';
import { dig, digString, parseJson } from '../../core/base/text/json.js';

/** Inside the home, where no writable workspace can reach. */
export function versionsFolder(home: Home): string {
  return join(home.root, 'versions');
}

export function selectionFile(home: Home): string {
  return join(versionsFolder(home), 'selected.json');
}

export function versionAt(root: string): string {
  return JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).version;
}

/**
 * The folders that upgrades have switched to, oldest first. The last one runs; with none, the first copy does.
 * An owner who replaces the first copy with another version means to run that one, which ends the selection.
 */
export function readHistory(home: Home, firstCopy: string): string[] {
  const file = selectionFile(home);
  if (!existsSync(file)) return [];
  const selection = parseJson(readFileSync(file, 'utf8'));
  const history = dig(selection, 'history');
  if (!Array.isArray(history)) {
    throw new BridgeError('storage_error', `${file} is damaged.`, 'Delete it, and upgrade again.');
  }
  if (digString(selection, 'first_copy_version') !== versionAt(firstCopy)) return [];
  return history.map((name) => join(versionsFolder(home), basename(name)));
}

export function formatSelection(history: string[], firstCopy: string): string {
  const selection = { first_copy_version: versionAt(firstCopy), history: history.map((root) => basename(root)) };
  return `${JSON.stringify(selection, null, 2)}\n`;
}
