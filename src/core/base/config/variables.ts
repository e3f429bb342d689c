// The variables that users of hermes-gpt already set, and the setting that each one replaces.
import { dig, isObject, type JsonObject } from '../text/json.js';
import { OPERATOR_LEVELS } from './sections/operator.js';

type Reader = (value: string, inFile: unknown) => unknown;

const text: Reader = (value) => value;
const exactlyOne: Reader = (value) => value === '1';
const yesOrNo: Reader = (value) => /^(1|true|yes|on|enabled)$/i.test(value);
const commaList = (value: string): string[] => value.split(',').flatMap((item) => item.trim() || []);
const addedList: Reader = (value, inFile) => [inFile ?? [], commaList(value)].flat();

/** An unknown value is read as the first choice, which is the safest. */
function choice(choices: readonly string[]): Reader {
  return (value) => choices.find((known) => known === value.toLowerCase()) ?? choices[0];
}

export const VARIABLES: Record<string, [key: string, read: Reader]> = {
  HERMES_GPT_OPERATOR_ENABLED: ['operator.enabled', yesOrNo],
  HERMES_GPT_OPERATOR_LEVEL: ['operator.level', choice(OPERATOR_LEVELS)],
  HERMES_GPT_OPERATOR_APPLY_MODE: ['operator.apply_mode', choice(['dry_run', 'direct'])],
  HERMES_GPT_OPERATOR_ALLOWED_PROFILES: ['operator.allowed_profiles', (value) => commaList(value.toLowerCase())],
  HERMES_GPT_OPERATOR_ALLOWED_PATHS: ['operator.allowed_paths', commaList],
  HERMES_GPT_OPERATOR_DENIED_PATHS: ['operator.denied_paths', addedList],
  HERMES_GPT_OWNER_ACK: ['operator.owner_ack', text],
  HERMES_GPT_ENABLE_WRITE: ['operator.switches.write', exactlyOne],
  HERMES_GPT_ENABLE_MEMORY_WRITE: ['operator.switches.memory_write', exactlyOne],
  HERMES_GPT_ENABLE_SESSION_SEARCH: ['operator.switches.session_search', exactlyOne],
  HERMES_GPT_ENABLE_SAFE_COMMAND: ['operator.switches.safe_command', exactlyOne],
  HERMES_GPT_ENABLE_TERMINAL: ['operator.switches.terminal', exactlyOne],
  HERMES_GPT_AUTH_TOKEN: ['auth.token', text],
  HERMES_GPT_OAUTH_ENABLE: ['auth.preset_client.enabled', exactlyOne],
  HERMES_GPT_OAUTH_ISSUER: ['auth.issuer', text],
  HERMES_GPT_OAUTH_CLIENT_ID: ['auth.preset_client.id', text],
  HERMES_GPT_OAUTH_CLIENT_SECRET: ['auth.preset_client.secret', text],
  HERMES_GPT_OAUTH_REDIRECT_URI: ['auth.preset_client.redirect_uris', commaList],
  HERMES_GPT_OAUTH_SCOPE: ['auth.preset_client.scope', text],
};

/** The names of those variables that are set. */
export function variablesInUse(): string[] {
  return Object.keys(VARIABLES).filter((name) => process.env[name]?.trim());
}

/** The config as written, with the named variables overriding their settings. */
export function withVariables(written: unknown, names: string[]): unknown {
  return Object.entries(VARIABLES)
    .filter(([name]) => names.includes(name))
    .reduce((settings, [name, [key, read]]) => {
      const path = key.split('.');
      return withValue(settings, path, read(process.env[name]?.trim() ?? '', dig(settings, ...path)));
    }, written);
}

function withValue(settings: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const section: JsonObject = isObject(settings) ? settings : {};
  return { ...section, [key]: withValue(section[key], rest, value) };
}
