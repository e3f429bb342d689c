// Works out which provider and model a preset's agent would use for the owner, from its own settings.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse as parseEnv } from 'dotenv';
import { attempt } from '../../base/attempt.js';
import { parseJsonSettings } from '../../base/config/edit-json.js';
import type { ModelApi } from '../../base/config/sections/jobs.js';
import { readSettingsFile } from '../../base/config/settings-file.js';
import { BridgeError } from '../../base/errors.js';
import { dig, digString, isObject, type JsonObject, mapStrings } from '../../base/text/json.js';
import { textEntries, urlBelow } from '../../jobs/relay/route.js';
import { type Environment, inheritedEnvironment } from '../../os/environment.js';
import { APIS, type Provider } from '../model-apis.js';
import type { PresetSource } from './plan.js';
import { PRESETS, type Preset } from './presets.js';

export type OwnerSettings = {
  /** Its settings.json, which may hold keys. */
  written: JsonObject;
  login: string;
  api: ModelApi;
  model: string | null;
  models: string[];
  /** The model's entry in `modelProviders`. */
  entry?: JsonObject;
  provider: Provider;
};

type Listed = { id: string; login: string; entry: JsonObject };

/** `asked` is a model, or null for the owner's usual one. Throws if a draft could not reach it. */
export function readOwnerSettings({ preset: name, folder }: PresetSource, asked: string | null): OwnerSettings {
  const preset = PRESETS[name] as Preset;
  const file = join(folder, 'settings.json');
  const raw = parseJsonSettings(readSettingsFile(file) ?? '', file);
  const variables = variablesOf(folder, raw);
  const written = expand(raw, variables);
  const usualLogin = digString(written, 'security', 'auth', 'selectedType') || guessLogin(preset, variables);
  const usualModel = usualModelOf(preset, usualLogin, written, variables);
  const listed = preset.listsProviders ? listedModels(preset, written) : [];
  const model = asked ?? usualModel ?? listed.find(({ login }) => login === usualLogin)?.id ?? null;
  const { login = usualLogin, entry } = bestEntry(listed, model, usualLogin, written) ?? {};

  const api = apiOf(preset, login);
  // A key that happens to be set is not used instead, since that would bill another account unasked.
  if (!api) {
    const message = `${preset.title} signs in with ${login}, which cannot be relayed to a draft.`;
    const action = `Choose an API key with its /auth command, or set security.auth.selectedType to ${firstLogin(preset)} in ${file}.`;
    throw new BridgeError('not_configured', message, action);
  }
  const names = APIS[api].variables;
  const keyName = digString(entry, 'envKey') ?? names.key;
  const older = (key: string): string | undefined => (entry ? undefined : digString(written, 'security', 'auth', key));
  const key = (variables[keyName] || older('apiKey'))?.trim();
  if (!key) {
    const action = `Put ${keyName}=… in ${join(folder, '.env')}. ${preset.keyAdvice}`;
    throw new BridgeError('not_configured', `${preset.title} has no key: ${keyName} is not set.`, action);
  }
  if (model === null && !preset.aliases) {
    throw new BridgeError('not_configured', `${preset.title} has no model.`, `Set model.name in ${file}.`);
  }
  const url = digString(entry, 'baseUrl') || variables[names.url] || older('baseUrl') || APIS[api].defaultUrl;
  urlBelow(url);
  const extra = textEntries(dig(entry ?? written.model, 'generationConfig', 'customHeaders'));
  const headers = Object.fromEntries(extra.map(([header, value]) => [header.toLowerCase(), value]));
  const models = [model, ...listed.map(({ id }) => id), ...(preset.aliases ?? [])].filter((id) => id !== null);
  return { written, login, api, model, entry, models: [...new Set(models)], provider: { url, key, headers } };
}

/** As the agents do it: only the first .env counts, and a variable that is set wins. A project's .env is never read. */
function variablesOf(folder: string, settings: JsonObject): Environment {
  // ~/.env is often no settings file at all, but a Python environment.
  const dotEnv = readSettingsFile(join(folder, '.env')) ?? attempt(() => readSettingsFile(join(homedir(), '.env')));
  const sources = [
    textEntries(settings.env),
    Object.entries(parseEnv(dotEnv ?? '')),
    Object.entries(inheritedEnvironment()),
  ];
  return Object.fromEntries(sources.flat().filter(([, value]) => value !== ''));
}

/** Any text in the settings may name a variable. */
function expand(settings: JsonObject, variables: Environment): JsonObject {
  const fill = (text: string): string =>
    text.replace(/\$(?:(\w+)|\{(\w+)\})/g, (whole, bare, braced) => digString(variables, bare ?? braced) ?? whole);
  return mapStrings(settings, fill);
}

function apiOf({ logins }: Preset, login: string): ModelApi | undefined {
  return Object.hasOwn(logins, login) ? logins[login] : undefined;
}

function firstLogin({ logins }: Preset): string {
  return Object.keys(logins)[0] as string;
}

function guessLogin(preset: Preset, variables: Environment): string {
  return Object.entries(preset.logins).find(([, api]) => variables[APIS[api].variables.key])?.[0] ?? firstLogin(preset);
}

function usualModelOf(preset: Preset, login: string, written: JsonObject, variables: Environment): string | undefined {
  const api = apiOf(preset, login);
  const names = [api && APIS[api].variables.model, preset.modelVariable];
  const exported = names.map((name) => name && variables[name]).find(Boolean);
  const saved = digString(written, 'model', 'name') || undefined;
  // An agent with a list of providers saves the owner's pick from it, and lets no variable override that.
  return preset.listsProviders ? (saved ?? exported) : (exported ?? saved);
}

function listedModels(preset: Preset, written: JsonObject): Listed[] {
  return Object.entries(isObject(written.modelProviders) ? written.modelProviders : {}).flatMap(
    ([provider, entries]) => {
      const login = digString(written, 'providerProtocol', provider) ?? provider;
      if (!apiOf(preset, login) || !Array.isArray(entries)) return [];
      return entries
        .filter(isObject)
        .flatMap((entry) => (typeof entry.id === 'string' ? [{ id: entry.id, login, entry }] : []));
    },
  );
}

/** Several providers may list one model. The settings then say which the owner picked. */
function bestEntry(listed: Listed[], model: string | null, login: string, written: JsonObject): Listed | undefined {
  const named = listed.filter(({ id }) => id === model);
  const pickedUrl = digString(written, 'model', 'baseUrl');
  const picked = named.find(({ entry }) => pickedUrl && entry.baseUrl === pickedUrl);
  return picked ?? named.find((one) => one.login === login) ?? named[0];
}
