// The address and key that the owner's Claude Code would use. Its login is never read.
import { parseJsonSettings } from '../../base/config/edit-json.js';
import { readSettingsFile } from '../../base/config/settings-file.js';
import { BridgeError } from '../../base/errors.js';
import { isObject, type JsonObject } from '../../base/text/json.js';
import { type Headers, urlBelow } from '../../jobs/relay/route.js';
import { type Environment, inheritedEnvironment } from '../../os/environment.js';
import { APIS, type Provider } from '../model-apis.js';
import type { AccessSource } from './plan.js';

export type OwnerSettings = { settings: JsonObject; env: Environment };

const CLOUDS = /^CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_AWS)$/;
const SWITCHED_ON = /^(1|true|yes|on)$/i;

/** How the tokens of a Claude login begin, also the one that `claude setup-token` prints. */
const LOGIN_TOKEN = /^sk-ant-o[ar]t/;
const KEY = /^[\x20-\x7e]+$/;

const GIVE_A_KEY = 'Give it an API key with `bridge agents add claude --save-key`, or set ANTHROPIC_API_KEY.';

/** As in Claude Code, a variable in the settings wins over one in the environment. */
export function readOwnerSettings({ settingsFile }: AccessSource): OwnerSettings {
  const settings = parseJsonSettings(readSettingsFile(settingsFile) ?? '', settingsFile);
  const written = Object.entries(isObject(settings.env) ? settings.env : {});
  const env = Object.fromEntries(written.map(([name, value]) => [name, String(value ?? '')]));
  return { settings, env: { ...inheritedEnvironment(), ...env } };
}

export function readProvider(source: AccessSource): Provider {
  const owner = readOwnerSettings(source);
  const { env } = owner;
  const cloud = Object.keys(env).find((name) => CLOUDS.test(name) && SWITCHED_ON.test(env[name] ?? ''));
  if (cloud) {
    const message = `Claude Code is set to use a cloud's own sign-in (${cloud}), which cannot be relayed to a draft.`;
    throw new BridgeError('not_configured', message, 'Unset that and use an API key, or choose another agent.');
  }
  const credential = source.keyFile ? { 'x-api-key': readKeyFile(source.keyFile) } : credentialOf(owner);
  const headers = { ...credential, ...customHeaders(env.ANTHROPIC_CUSTOM_HEADERS ?? '') };
  return { url: urlBelow(env.ANTHROPIC_BASE_URL || APIS.anthropic.defaultUrl).href, headers };
}

function readKeyFile(file: string): string {
  const key = readSettingsFile(file)?.trim();
  if (key) return checkKey(key, file);
  throw new BridgeError('config_invalid', `${file} is missing or empty.`, 'Correct it, or claude.api_key_file.');
}

function credentialOf({ settings, env }: OwnerSettings): Headers {
  const [key, token] = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'].map((name) => {
    const value = env[name]?.trim();
    return value && checkKey(value, name);
  });
  if (key || token) return { ...(key && { 'x-api-key': key }), ...(token && { authorization: `Bearer ${token}` }) };
  const unused = settings.apiKeyHelper ? 'does not run its apiKeyHelper' : 'never uses its login';
  throw new BridgeError('not_configured', `Claude Code has no API key, and the bridge ${unused}.`, GIVE_A_KEY);
}

export function checkKey(key: string, place: string): string {
  if (LOGIN_TOKEN.test(key)) {
    const message = `${place} holds the token of a Claude login, which the bridge never uses.`;
    throw new BridgeError('not_configured', message, GIVE_A_KEY);
  }
  if (KEY.test(key)) return key;
  throw new BridgeError('config_invalid', `${place} holds more than a key.`, 'Leave only the key, on one line.');
}

/** Each line is `Name: value`. */
function customHeaders(lines: string): Headers {
  const found = [...lines.matchAll(/^[ \t]*([\w-]+)[ \t]*:(.*)$/gm)];
  return Object.fromEntries(found.map(([, name = '', value = '']) => [name.toLowerCase(), value.trim()]));
}
