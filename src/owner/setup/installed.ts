import { join } from 'node:path';
import { parseJsonSettings } from '../../core/base/config/edit-json.js';
import { readSettingsFile } from '../../core/base/config/settings-file.js';
import { writeSettingsFile } from '../../core/base/config/write-file.js';
import type { Home } from '../../core/base/home.js';
import { sortKeys } from '../../core/base/text/json.js';
import { sha256 } from '../../core/base/text/sha256.js';
import { whileEditingNow } from '../../core/os/flock.js';
import type { LaunchLine } from '../../core/os/launch-line.js';
import type { Target } from './client.js';

/** `before` is missing where the setting was. `written` is the fingerprint of the value that replaced it. */
export type SettingEdit = { name: string; before?: unknown; written: string };

export type HermesEdit = { file: string; format: 'env' | 'yaml'; summary: string; settings: SettingEdit[] };

export type Installed = {
  /** `launch` is a fingerprint. */
  connections: (Target & { launch: string })[];
  /** Oldest first. */
  hermesEdits: HermesEdit[];
  tunnel?: { id: string; launch: LaunchLine };
  /** The `bridge` command that `install` linked. */
  link?: string;
};

/** Recognises a value that may hold a key, without keeping a copy of it. */
export function fingerprint(value: unknown): string {
  return sha256(JSON.stringify(sortKeys(value ?? null)));
}

export function readInstalled(home: Home): Installed {
  const file = installedFile(home);
  return { connections: [], hermesEdits: [], ...parseJsonSettings(readSettingsFile(file) ?? '', file) };
}

export function updateInstalled(home: Home, change: (record: Installed) => Partial<Installed>): void {
  whileEditingNow(installedFile(home), () => {
    const before = readInstalled(home);
    const text = JSON.stringify({ ...before, ...change(before) }, null, 2);
    if (text !== JSON.stringify(before, null, 2)) writeSettingsFile(installedFile(home), `${text}\n`);
  });
}

function installedFile(home: Home): string {
  return join(home.state, 'setup.json');
}
