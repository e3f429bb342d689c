// The owner's provider and key, read as OpenCode reads them.
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type ParseError, parse } from 'jsonc-parser';
import { readSettingsFile } from '../../../base/config/settings-file.js';
import { BridgeError } from '../../../base/errors.js';
import { expandTilde } from '../../../base/home.js';
import { connect } from '../../../base/store/database.js';
import { dig, digString, isObject, type JsonObject, mergeDeep, parseJson } from '../../../base/text/json.js';
import { keyHeader, textEntries, type Upstream, urlBelow } from '../../../jobs/relay/route.js';
import type { ModelSource } from './plan.js';

/** Most providers' variable is their name with `_API_KEY`. */
const OTHER_VARIABLES: Record<string, string[]> = {
  google: ['GOOGLE_GENERATIVE_AI_API_KEY', 'GEMINI_API_KEY'],
  huggingface: ['HF_TOKEN'],
  togetherai: ['TOGETHER_API_KEY'],
};

export function readUpstream(source: ModelSource, path: string): Upstream {
  const { provider, modelId, configFiles, catalogUrl } = source;
  const { entry } = providerEntry(readOpenCodeConfig(configFiles), provider);
  const options = entry.options ?? entry.settings;
  const configuredUrl = digString(options, 'baseURL') ?? digString(entry, 'api');
  const url = configuredUrl ?? catalogUrl;
  // Some addresses in OpenCode's catalogue have a gap for an account's name.
  if (!url || url.includes('${') || /bedrock|vertex/.test(`${provider} ${entry.npm ?? entry.package}`)) {
    throw notRelayed(
      provider,
      'is not reached by one address and a key',
      'Give it options.baseURL, or choose another.',
    );
  }
  const key = fillIn(digString(options, 'apiKey') ?? '') || storedKey(source) || keyFromVariable(provider, entry);
  if (!key && !configuredUrl) throw notRelayed(provider, 'has no key', 'Store one with `opencode auth login`.');
  const tables = [dig(options, 'headers'), entry.headers, dig(entry, 'models', modelId, 'headers')];
  const headers = tables.flatMap(textEntries).map(([name, value]) => [name, fillIn(value)]);
  return { url: urlBelow(fillIn(url), path), headers: { ...keyHeader(path, key), ...Object.fromEntries(headers) } };
}

/** Later files win. References to variables and files stay as they are, but for a file's path being made absolute. */
export function readOpenCodeConfig(files: string[]): JsonObject {
  const layers = files.map((file) => parseConfig(readSettingsFile(file), file, dirname(file)));
  const inline = parseConfig(process.env.OPENCODE_CONFIG_CONTENT, 'OPENCODE_CONFIG_CONTENT', '.');
  return [...layers, inline].reduce(mergeDeep, {});
}

export function providerEntry(config: JsonObject, provider: string): { entry: JsonObject; newForm: boolean } {
  const [older, newer] = [dig(config, 'provider', provider), dig(config, 'providers', provider)];
  return isObject(newer) ? { entry: newer, newForm: true } : { entry: isObject(older) ? older : {}, newForm: false };
}

export function fillIn(text: string): string {
  return text.replace(/\{(env|file):([^}]+)\}/g, (_reference, kind: string, name: string) =>
    ((kind === 'env' ? process.env[name] : readSettingsFile(name)) ?? '').trim(),
  );
}

function parseConfig(text: string | undefined, name: string, folder: string): JsonObject {
  const anchored = text?.replace(/(?<=\{file:)[^}"]+/g, (path) => resolve(folder, expandTilde(path)));
  const errors: ParseError[] = [];
  const config: unknown = parse(anchored?.trim() || '{}', errors, { allowTrailingComma: true });
  if (errors.length === 0 && isObject(config)) return config;
  throw new BridgeError('config_invalid', `${name} is not a valid JSON object.`, 'Run `opencode models` to see why.');
}

function storedKey({ major, dataFolder, provider }: ModelSource): string | undefined {
  const login =
    major === 1
      ? dig(parseJson(readSettingsFile(join(dataFolder, 'auth.json')) ?? ''), provider)
      : loginInDatabase(resolve(dataFolder, process.env.OPENCODE_DB || 'opencode.db'), provider);
  if (!login) return undefined;
  if (['api', 'key'].includes(digString(login, 'type') ?? '')) return digString(login, 'key');
  const action = 'Store an API key with `opencode auth login`, or use Codex for a ChatGPT subscription.';
  throw notRelayed(provider, 'is signed in through a browser, and only a key can be relayed', action);
}

function loginInDatabase(file: string, provider: string): unknown {
  if (!existsSync(file)) return undefined;
  const database = connect(file, { readonly: true });
  try {
    // A database that only version 1 has opened may lack the table.
    if (!database.prepare("SELECT 1 FROM sqlite_master WHERE name = 'credential'").get()) return undefined;
    const query = 'SELECT value FROM credential WHERE integration_id = ? ORDER BY active DESC, time_created DESC';
    return parseJson(String(database.prepare(query).pluck().get(provider)));
  } finally {
    database.close();
  }
}

function keyFromVariable(provider: string, { env }: JsonObject): string | undefined {
  const usual = [`${provider.toUpperCase().replaceAll('-', '_')}_API_KEY`, ...(OTHER_VARIABLES[provider] ?? [])];
  const key = (Array.isArray(env) ? env : usual).map((name) => process.env[name]?.trim()).find(Boolean);
  // OpenCode's own free models take this word for a key.
  return key ?? (provider === 'opencode' ? 'public' : undefined);
}

function notRelayed(provider: string, problem: string, action: string): BridgeError {
  return new BridgeError('not_configured', `OpenCode's provider ${provider} ${problem}.`, action);
}
