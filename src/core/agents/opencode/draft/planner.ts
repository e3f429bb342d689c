import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { readSettingsFile } from '../../../base/config/settings-file.js';
import { BridgeError } from '../../../base/errors.js';
import { dig, digList, digString, type JsonObject, parseJson } from '../../../base/text/json.js';
import { CREDENTIAL_NAME } from '../../../jobs/relay/secrets.js';
import { requireProgram } from '../../../os/find.js';
import { userConfigFolder } from '../../../os/places.js';
import type { DraftPlanner, Share } from '../../draft-agent.js';
import { installationOf, shareCommonSkills, shareFrom, shareSkills } from '../../draft-shares.js';
import type { Major } from '../job.js';
import { askOpenCode, type Catalog, readCatalog } from './catalog.js';
import type { ModelSource, OpenCodePlan } from './plan.js';
import { fillIn, providerEntry, readOpenCodeConfig, readUpstream } from './provider.js';

/** In a provider's entry, these may hold an address or a credential. The relay reads them itself. */
const RELAYS_PART = /^(api|baseURL|headers|env)$/;

export const planner: DraftPlanner<OpenCodePlan> = {
  programKey: ['opencode', 'binary'],
  locate({ home, config }) {
    const action = 'Install it with `npm install -g opencode-ai`, or set opencode.binary.';
    return requireProgram(home, config.opencode.binary ?? 'opencode', 'OpenCode', action);
  },

  async models(program) {
    const major = await majorOf(program);
    const catalog = await readCatalog(program, major);
    let firstFault: unknown;
    const relayed = [...catalog.keys()].filter((model) => {
      try {
        return readUpstream(sourceOf(model, major, catalog), '');
      } catch (fault) {
        firstFault ??= fault;
        return false;
      }
    });
    if (relayed.length > 0) return relayed;
    throw firstFault ?? new BridgeError('not_configured', 'OpenCode has no model.', 'Run `opencode auth login`.');
  },

  async plan(found, choice) {
    const [program, major] = [realpathSync(found), await majorOf(found)];
    const config = readOpenCodeConfig(configFiles());
    const model = choice.model ?? usualModel(config);
    const { provider, modelId } = sourceOf(model, major);
    const { entry, newForm } = providerEntry(config, provider);
    // Asking for the catalogue takes seconds, and a provider with an address of its own needs none.
    const hasAddress = dig(entry.options ?? entry.settings, 'baseURL') ?? entry.api;
    const catalog = hasAddress ? undefined : await readCatalog(program, major);
    if (catalog && !catalog.has(model)) {
      throw new BridgeError('invalid_argument', `OpenCode offers no model ${model}.`, '`opencode models` lists them.');
    }
    const source = sourceOf(model, major, catalog);
    readUpstream(source, '');
    const models = { [modelId]: dig(entry, 'models', modelId) ?? {} };
    return {
      program,
      model,
      effort: choice.effort ?? null,
      installation: [installationOf(program)],
      shares: shares(),
      source,
      entry: withoutAccess({ ...entry, models }),
      newForm,
    };
  },
};

async function majorOf(program: string): Promise<Major> {
  return Number((await askOpenCode(program, ['--version'])).match(/\d+/)) >= 2 ? 2 : 1;
}

function configFiles(): string[] {
  const { OPENCODE_CONFIG: file, OPENCODE_CONFIG_DIR: folder } = process.env;
  const names = ['opencode.json', 'opencode.jsonc'];
  return [
    ...['config.json', ...names].map((name) => userConfigFolder('opencode', name)),
    ...(file ? [resolve(file)] : []),
    ...(folder ? names.map((name) => resolve(folder, name)) : []),
  ];
}

/** The configured model, else the one that the owner chose last. */
function usualModel(config: JsonObject): string {
  const configured = fillIn(digString(config, 'model') ?? '');
  if (configured) return configured;
  const state = readSettingsFile(join(ownersFolder('XDG_STATE_HOME', '.local/state'), 'model.json'));
  const [last] = digList(parseJson(state ?? ''), 'recent');
  if (last) return `${digString(last, 'providerID')}/${digString(last, 'modelID')}`;
  throw new BridgeError('invalid_argument', 'OpenCode has no usual model.', 'Name one, or set model in opencode.json.');
}

function sourceOf(model: string, major: Major, catalog?: Catalog): ModelSource {
  const [provider = '', ...rest] = model.split('/');
  const [dataFolder, catalogUrl] = [ownersFolder('XDG_DATA_HOME', '.local/share'), catalog?.get(model) ?? null];
  return { major, configFiles: configFiles(), dataFolder, provider, modelId: rest.join('/'), catalogUrl };
}

function withoutAccess(entry: JsonObject): JsonObject {
  const isAccess = (key: string, value: unknown): boolean =>
    RELAYS_PART.test(key) || (typeof value === 'string' && (CREDENTIAL_NAME.test(key) || value.includes('{file:')));
  return JSON.parse(JSON.stringify(entry, (key, value) => (isAccess(key, value) ? undefined : value)));
}

function shares(): Share[] {
  return [
    ...shareFrom(userConfigFolder('opencode'), ['AGENTS.md'], '.config/opencode'),
    ...['skill', 'skills'].flatMap((name) =>
      shareSkills(userConfigFolder('opencode', name), `.config/opencode/${name}`),
    ),
    ...shareFrom(join(homedir(), '.claude'), ['CLAUDE.md'], '.claude'),
    ...shareSkills(join(homedir(), '.claude/skills'), '.claude/skills'),
    ...shareCommonSkills(),
    // The job cannot fetch the list of models, and the one that OpenCode ships with lacks the newest.
    ...shareFrom(ownersFolder('XDG_CACHE_HOME', '.cache'), ['models.json'], '.cache/opencode'),
  ];
}

function ownersFolder(variable: string, usual: string): string {
  return resolve(process.env[variable] || join(homedir(), usual), 'opencode');
}
