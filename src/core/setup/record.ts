import { join } from 'node:path';
import { parseJsonSettings } from '../config/edit-json.js';
import type { Home } from '../config/home.js';
import { readSettingsFile } from '../config/settings-file.js';
import { writeSettingsFile } from '../config/write-file.js';
import { whileEditingNow } from '../process/flock.js';
import { sortKeys } from '../text/json.js';
import { sha256 } from '../text/sha256.js';
import type { Target } from './clients/client.js';
import type { LaunchLine } from './launch.js';

/** `before` is missing where the setting was. `written` is the fingerprint of the value that replaced it. */
export type SettingEdit = { name: string; before?: unknown; written: string };

export type HermesEdit = { file: string; format: 'env' | 'yaml'; summary: string; settings: SettingEdit[] };

export type SetupRecord = {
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

export function readRecord(home: Home): SetupRecord {
  const file = recordFile(home);
  return { connections: [], hermesEdits: [], ...parseJsonSettings(readSettingsFile(file) ?? '', file) };
}

export function updateRecord(home: Home, change: (record: SetupRecord) => Partial<SetupRecord>): void {
  whileEditingNow(recordFile(home), () => {
    const before = readRecord(home);
    const text = JSON.stringify({ ...before, ...change(before) }, null, 2);
    if (text !== JSON.stringify(before, null, 2)) writeSettingsFile(recordFile(home), `${text}\n`);
  });
}

function recordFile(home: Home): string {
  return join(home.state, 'setup.json');
}
