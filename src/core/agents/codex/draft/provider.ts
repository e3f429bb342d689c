// The owner's provider and credential, read as Codex reads them.
import { join } from 'node:path';
import { readSettingsFile } from '../../../base/config/settings-file.js';
import { BridgeError } from '../../../base/errors.js';
import { dig, digString, isObject, type JsonObject, parseJson } from '../../../base/text/json.js';
import { type Headers, textEntries, type Upstream, urlBelow } from '../../../jobs/relay/route.js';
import { readConfig } from '../owner-settings.js';
import type { LoginKind } from './plan.js';

export type Provider = Upstream & {
  login: LoginKind;
  /** Where a subscription's account is looked up. */
  accountUrl: string;
  /** The claims of a subscription's access token and identity token. */
  claims?: { access: unknown; identity: unknown };
};

const CHATGPT = 'https://chatgpt.com/backend-api';
const LOCAL_PORTS: JsonObject = { ollama: 11434, lmstudio: 1234 };

export function readProvider(codexHome: string, name: string): Provider {
  const config = readConfig(join(codexHome, 'config.toml'));
  const entry = providerEntry(config, name);
  if (entry.auth || entry.aws || name.startsWith('amazon-bedrock')) {
    const message = `Codex's provider ${name} signs in through a command or AWS, which cannot be relayed to a draft.`;
    throw new BridgeError('not_configured', message, 'Use a provider with a base_url and an env_key in config.toml.');
  }
  const key = providerKey(entry, name);
  const access: Pick<Provider, 'login' | 'headers' | 'claims'> =
    key || !entry.requires_openai_auth
      ? { login: 'provider', headers: key ? bearer(key) : {} }
      : readLogin(codexHome, config);
  const usual = access.login === 'subscription' ? `${CHATGPT}/codex` : 'https://api.openai.com/v1';
  const url = urlBelow(digString(entry, 'base_url') || usual);
  for (const [parameter, value] of textEntries(entry.query_params)) url.searchParams.set(parameter, value);
  const accountUrl = digString(config, 'chatgpt_base_url') ?? CHATGPT;
  return { ...access, url, accountUrl, headers: { ...providerHeaders(entry), ...access.headers } };
}

export function providerEntry(config: JsonObject, name: string): JsonObject {
  if (name === 'openai') {
    const env_http_headers = { 'openai-organization': 'OPENAI_ORGANIZATION', 'openai-project': 'OPENAI_PROJECT' };
    return { base_url: config.openai_base_url, requires_openai_auth: true, env_http_headers };
  }
  const entry = dig(config, 'model_providers', name);
  if (isObject(entry)) return entry;
  if (name.startsWith('amazon-bedrock')) return {};
  const { CODEX_OSS_BASE_URL: url, CODEX_OSS_PORT: chosenPort } = process.env;
  const port = dig(LOCAL_PORTS, name);
  if (port) return { base_url: url || `http://localhost:${chosenPort || port}/v1` };
  const message = `Codex's config.toml has no entry for the provider ${name}.`;
  throw new BridgeError('config_invalid', message, 'Add it under model_providers, or correct model_provider.');
}

function providerKey(entry: JsonObject, name: string): string | undefined {
  const variable = digString(entry, 'env_key');
  if (!variable) return digString(entry, 'experimental_bearer_token');
  const key = process.env[variable]?.trim();
  if (key) return key;
  const message = `Codex's provider ${name} takes its key from ${variable}, which is not set for the bridge.`;
  throw new BridgeError('not_configured', message, 'Set it where the bridge is started.');
}

function providerHeaders(entry: JsonObject): Headers {
  const fromVariables = textEntries(entry.env_http_headers).map(([header, name]) => [header, process.env[name]]);
  return Object.fromEntries([...textEntries(entry.http_headers), ...fromVariables].filter(([, value]) => value));
}

function readLogin(codexHome: string, config: JsonObject): Pick<Provider, 'login' | 'headers' | 'claims'> {
  const fromVariable = process.env.CODEX_API_KEY?.trim();
  if (fromVariable) return { login: 'key', headers: bearer(fromVariable) };
  const store = digString(config, 'cli_auth_credentials_store') ?? 'file';
  // With `auto`, Codex deletes the file when it saves to the keyring.
  const text = ['file', 'auto'].includes(store) ? readSettingsFile(join(codexHome, 'auth.json')) : undefined;
  if (text === undefined && store !== 'file') {
    const message = `Codex keeps no login in auth.json (its store is "${store}"), and a draft can use no other.`;
    const action = 'Set cli_auth_credentials_store = "file" in its config.toml, then run `codex login`.';
    throw new BridgeError('not_configured', message, action);
  }
  const auth = parseJson(text ?? '');
  const [key, token] = [digString(auth, 'OPENAI_API_KEY'), digString(auth, 'tokens', 'access_token')];
  const mode = digString(auth, 'auth_mode') ?? (key ? 'apikey' : 'chatgpt');
  if (mode === 'apikey' && key) return { login: 'key', headers: bearer(key) };
  if (mode === 'chatgpt' && token) {
    const account = digString(auth, 'tokens', 'account_id');
    const claims = { access: claimsOf(token), identity: claimsOf(digString(auth, 'tokens', 'id_token')) };
    const headers = { ...bearer(token), ...(account && { 'chatgpt-account-id': account }) };
    return { login: 'subscription', headers, claims };
  }
  const message = 'Codex is logged in neither with ChatGPT nor with an API key.';
  throw new BridgeError('not_configured', message, 'Run `codex login`.');
}

function bearer(token: string): Headers {
  return { authorization: `Bearer ${token}` };
}

function claimsOf(token = ''): unknown {
  return parseJson(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
}
