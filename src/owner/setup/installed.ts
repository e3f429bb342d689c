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

/** `before` is the old value, missing if the setting was unset. `written` is the fingerprint of the new value. */
export type SettingEdit = { name: string; before?: unknown; written: string };

export type HermesEdit = { file: string; format: 'env' | 'yaml'; summary: string; settings: SettingEdit[] };

export type Installed = {
  /** `launch` is the fingerprint of the launch line that we wrote. */
  connections: (Target & { launch: string })[];
  /** Oldest first. */
  hermesEdits: HermesEdit[];
  tunnel?: { id: string; launch: LaunchLine };
  /** The `bridge` command that `install` linked. */
  link?: string;
};

/** A hash by which to recognise a value later without storing it, since the value may hold a secret key. */
export function fingerprint(value: unknown): string {
  return sha256(JSON.stringify(sortKeys(value ?? null)));
}

export function readInstalled(home: Home): Installed {
  const file = installedFile(home);
  return { connections: [], hermesEdits: [], ...parseJsonSettings(readSettingsFile(file) ?? '', file) };
}

export function updateInstalled(home: Home, change: (installed: Installed) => Partial<Installed>): void {
  whileEditingNow(installedFile(home), () => {
    const before = readInstalled(home);
    const text = JSON.stringify({ ...before, ...change(before) }, null, 2);
    if (text !== JSON.stringify(before, null, 2)) writeSettingsFile(installedFile(home), `${text}\n`);
  });
}

function installedFile(home: Home): string {
  return join(home.state, 'setup.json');
}
