import { type Change, editJson, parseJsonSettings } from '../base/config/edit-json.js';
import { parseConfig } from '../base/config/load.js';
import { CONFIG_SCHEMA_VERSION } from '../base/config/schema.js';
import { readSettingsFile } from '../base/config/settings-file.js';
import { writeSettingsFile } from '../base/config/write-file.js';
import type { Home } from '../base/home.js';
import type { JsonObject } from '../base/text/json.js';
import { whileEditingNow } from './flock.js';

export type { Change };

const EMPTY_CONFIG = `{\n  "schema_version": ${CONFIG_SCHEMA_VERSION}\n}\n`;

/**
 * Makes all the changes to bridge-config.json or, if the result would be invalid, none. Says whether the file changed.
 * Changes that depend on what the config holds are given as a function, which runs while no other process can edit it.
 */
export function editConfig(home: Home, changes: Change[] | (() => Change[])): boolean {
  return whileEditingNow(home.configFile, () => {
    const before = readSettingsFile(home.configFile);
    const after = previewConfig(home, Array.isArray(changes) ? changes : changes());
    if (after !== before) writeSettingsFile(home.configFile, after);
    return after !== before;
  });
}

/** The validated text that `editConfig` would write. */
export function previewConfig(home: Home, changes: Change[]): string {
  const text = editJson(readSettingsFile(home.configFile) ?? EMPTY_CONFIG, changes, home.configFile);
  parseConfig(text, home.configFile);
  return text;
}

/** The config as the owner wrote it, with no defaults filled in. */
export function writtenConfig(home: Home): JsonObject {
  return parseJsonSettings(readSettingsFile(home.configFile) ?? '', home.configFile);
}
