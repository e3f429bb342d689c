// `bridge config get|set|unset`.
import type { JSONPath } from 'jsonc-parser';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { valueAt } from '../../core/base/config/edit-json.js';
import { parseConfig } from '../../core/base/config/load.js';
import type { Config } from '../../core/base/config/schema.js';
import { BridgeError } from '../../core/base/errors.js';
import type { Home } from '../../core/base/home.js';
import { parseJson } from '../../core/base/text/json.js';
import { editConfig, previewConfig, writtenConfig } from '../../core/os/edit-config.js';

export type SettingChange = { key: string; value: unknown; changed: boolean };

const SECRET_KEY = 'notify.url';

const SEE_KEYS = '`bridge config get` shows the settings, and docs/config.md lists every key.';

/** The value in force, which may be a default. With no key, all settings. A secret is shown only if the key names it. */
export function readSetting({ config }: Bridge, key?: string): unknown {
  const shown = key === SECRET_KEY ? config : withoutSecret(config);
  const value = key === undefined ? shown : valueAt(shown, parseKey(key));
  if (value !== undefined) return value;
  throw new BridgeError('not_found', `${key} is not set, or is no setting.`, SEE_KEYS);
}

export function writeSetting(home: Home, key: string, typed: string): SettingChange {
  const path = parseKey(key);
  const value = readTyped(home, path, typed);
  const { config, warnings } = parseConfig(previewConfig(home, [{ key: path, value }]), home.configFile);
  if (valueAt(config, path) === undefined) throw new BridgeError('not_found', `There is no setting ${key}.`, SEE_KEYS);
  const unknown = warnings.find((warning) => [`${key}.`, `${key}[`].some((inner) => warning.includes(` ${inner}`)));
  if (unknown) throw new BridgeError('invalid_argument', `Nothing was set: ${unknown}`, SEE_KEYS);
  const shown = config.notify.url && path[0] === 'notify' ? valueAt(withoutSecret(config), path) : value;
  return { key, value: shown, changed: editConfig(home, [{ key: path, value }]) };
}

export function unsetSetting(home: Home, key: string): SettingChange {
  const path = parseKey(key);
  const written = valueAt(writtenConfig(home), path) !== undefined;
  return { key, value: null, changed: written && editConfig(home, [{ key: path, value: undefined }]) };
}

/** People paste their settings into bug reports. */
function withoutSecret(config: Config): Config {
  return config.notify.url ? { ...config, notify: { ...config.notify, url: '[REDACTED]' } } : config;
}

/** Reads the typed value as JSON, as text or as a comma-separated list: the first that the key accepts. */
function readTyped(home: Home, key: JSONPath, typed: string): unknown {
  const json = parseJson(typed);
  const readings = [json, typed, ...(json === undefined ? [typed.split(',').map((item) => item.trim())] : [])];
  const problems: BridgeError[] = [];
  for (const value of readings.filter((reading) => reading !== undefined)) {
    try {
      previewConfig(home, [{ key, value }]);
      return value;
    } catch (error) {
      if (!(error instanceof BridgeError)) throw error;
      problems.push(error);
    }
  }
  const [first, last] = [problems[0]?.message ?? '', problems.at(-1)?.message ?? ''];
  // If the key takes a list, the error for the comma-separated reading is the more useful one.
  const message = first.includes('must be a list') ? last : first;
  throw new BridgeError('config_invalid', message, 'Nothing was changed.');
}

/** `codex.workspaces[0].modes`, or `codex.workspaces.0.modes`. */
function parseKey(key: string): JSONPath {
  const parts = key.replace(/\[(\d+)\]/g, '.$1').split('.');
  if (parts.includes('')) throw new BridgeError('invalid_argument', `"${key}" is not a key.`, SEE_KEYS);
  return parts.map((part) => (/^\d+$/.test(part) ? Number(part) : part));
}
