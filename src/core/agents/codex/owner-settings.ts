// A job runs without the owner's Codex config, since MCP servers, hooks, trusted projects and more can all let it do more.
// What a job does need from there (login, model, instructions, privacy choices) is copied to its command line.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { readSettingsFile } from '../../base/config/settings-file.js';
import { parseToml } from '../../base/config/toml.js';
import { expandTilde } from '../../base/home.js';
import { dig, digString, isObject, type JsonObject } from '../../base/text/json.js';
import { basicEnvironment, type Environment } from '../../os/environment.js';

const CARRIED_KEYS = [
  'model',
  'model_provider',
  'oss_provider',
  'service_tier',
  'personality',
  'model_reasoning_effort',
  'model_reasoning_summary',
  'model_verbosity',
  'model_context_window',
  'model_auto_compact_token_limit',
  'openai_base_url',
  'chatgpt_base_url',
  'cli_auth_credentials_store',
  'mcp_oauth_credentials_store',
  'forced_login_method',
  'forced_chatgpt_workspace_id',
  'check_for_update_on_startup',
  'web_search',
  'analytics',
  'feedback',
  'history',
  'review_model',
  'model_supports_reasoning_summaries',
  'hide_agent_reasoning',
  'show_raw_agent_reasoning',
  'instructions',
  'developer_instructions',
  'compact_prompt',
  'project_doc_max_bytes',
  'project_doc_fallback_filenames',
  'project_root_markers',
  'tool_output_token_limit',
  'background_terminal_max_timeout',
  'skills',
];

/** These are made absolute: a relative path starts at Codex's home in the file, but at the workspace in an argument. */
const CARRIED_PATHS = [
  'model_catalog_json',
  'model_instructions_file',
  'experimental_compact_prompt_file',
  'sqlite_home',
];

/** From these tables a job gets only the entries that switch something off. The others might let it do more. */
const SWITCH_TABLES = ['features', 'tools', 'otel'];

/** Doctor does not list these as left out: a job gets the chosen profile and provider, and has no terminal interface. */
const UNUSED_KEYS = ['profile', 'profiles', 'model_providers', 'tui', 'notice', 'file_opener'];

/** How to reach the internet from this machine. A job's commands get them only along with the network. */
export const NETWORK_VARIABLES: string[] = [
  'SSL_CERT_FILE',
  'SSL_CERT_DIR',
  'NODE_EXTRA_CA_CERTS',
  'REQUESTS_CA_BUNDLE',
  ...['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]),
];

/** What Codex itself needs to log in and to reach its provider. */
const CONNECTION_VARIABLES = [
  'CODEX_API_KEY',
  'OPENAI_API_KEY',
  'OPENAI_BASE_URL',
  'OPENAI_ORGANIZATION',
  'OPENAI_PROJECT',
  'CODEX_OSS_BASE_URL',
  'CODEX_OSS_PORT',
  'DBUS_SESSION_BUS_ADDRESS',
  'CODEX_CA_CERTIFICATE',
  ...NETWORK_VARIABLES,
];

/** `leftOut` names the settings that a job does not get. */
export type OwnerSettings = { settings: JsonObject; env: Environment; leftOut: string[] };

export function locateCodexHome(): string {
  return resolve(process.env.CODEX_HOME || join(homedir(), '.codex'));
}

export function readOwnerSettings(codexHome: string): OwnerSettings {
  const config = readConfig(join(codexHome, 'config.toml'));
  const settings = filterTable(config, (_value, key) => CARRIED_KEYS.includes(key));
  for (const key of CARRIED_PATHS) {
    const path = digString(config, key);
    if (path) settings[key] = resolve(codexHome, expandTilde(path));
  }
  for (const key of SWITCH_TABLES) settings[key] = filterTable(config[key], isOff);

  const name = digString(config, 'model_provider') ?? 'openai';
  const provider = dig(config, 'model_providers', name);
  const secrets: Environment = {};
  if (isObject(provider)) settings.model_providers = { [name]: moveSecrets(provider, secrets) };
  const variables = [...CONNECTION_VARIABLES, ...providerVariables(name, provider)];
  const env = { ...basicEnvironment(variables), ...secrets, CODEX_HOME: codexHome };
  return { settings, env, leftOut: namesLeftOut(config, settings) };
}

function namesLeftOut(config: JsonObject, settings: JsonObject): string[] {
  const whole = Object.keys(config).filter((key) => !Object.hasOwn(settings, key) && !UNUSED_KEYS.includes(key));
  const switchedOn = (key: string): string[] =>
    Object.keys(filterTable(config[key], (value) => !isOff(value))).map((name) => `${key}.${name}`);
  return [...whole, ...SWITCH_TABLES.flatMap(switchedOn)].sort();
}

function isOff(value: unknown): boolean {
  return value === false || value === 'none';
}

export function readConfig(file: string): JsonObject {
  const config = parseToml(readSettingsFile(file) ?? '', file);
  const profile = dig(config, 'profiles', digString(config, 'profile') ?? '');
  return isObject(profile) ? { ...config, ...profile } : config;
}

/** Settings go on the command line, which other users can read, so literal credentials go by variable. */
function moveSecrets(provider: JsonObject, secrets: Environment): JsonObject {
  const { experimental_bearer_token: token, http_headers: headers, ...rest } = provider;
  const hide = (value: unknown): string => {
    const name = `CODEX_PROVIDER_SECRET_${Object.keys(secrets).length}`;
    secrets[name] = String(value);
    return name;
  };
  if (token !== undefined && rest.env_key === undefined) rest.env_key = hide(token);
  if (isObject(headers)) {
    const hidden = Object.entries(headers).map(([header, value]) => [header, hide(value)]);
    rest.env_http_headers = { ...Object.fromEntries(hidden), ...filterTable(rest.env_http_headers, () => true) };
  }
  return rest;
}

function providerVariables(name: string, provider: unknown): string[] {
  const named = [dig(provider, 'env_key'), ...Object.values(dig(provider, 'env_http_headers') ?? {})];
  const aws = name.includes('bedrock') ? Object.keys(process.env).filter((key) => key.startsWith('AWS_')) : [];
  return [...named.filter((variable) => typeof variable === 'string'), ...aws];
}

export function filterTable(table: unknown, keep: (value: unknown, key: string) => boolean): JsonObject {
  return Object.fromEntries(Object.entries(isObject(table) ? table : {}).filter(([key, value]) => keep(value, key)));
}
