import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { BridgeError } from '../../base/errors.js';
import { dig, digString, isObject, type JsonObject } from '../../base/text/json.js';
import { CREDENTIAL_NAME } from '../../jobs/relay/secrets.js';
import { requireProgram } from '../../os/find.js';
import type { DraftPlanner, ModelChoice } from '../draft-agent.js';
import { shareCommonSkills, shareFrom, shareSkills } from '../draft-shares.js';
import { APIS, usualVariables } from '../model-apis.js';
import { type OwnerSettings, readOwnerSettings } from './owner-settings.js';
import type { AcpPlan } from './plan.js';
import { folderOf, PRESETS, type Preset } from './presets.js';
import { startOf } from './program.js';

export function presetPlanner(name: string): DraftPlanner<AcpPlan> {
  const preset = PRESETS[name] as Preset;
  return {
    programKey: ['jobs', 'programs', name],
    product: { key: name, title: preset.title, upgrade: `npm install -g ${preset.npmPackage}` },
    opensSession: true,
    locate({ home, config }) {
      const action = `Install it with \`npm install -g ${preset.npmPackage}\`, or set jobs.programs.${name}.`;
      return requireProgram(home, config.jobs.programs[name] ?? name, preset.title, action);
    },
    async models(program) {
      await startOf(preset.title, program, preset.args);
      return readOwnerSettings({ preset: name, folder: folderOf(preset) }, null).models;
    },
    plan: (program, choice) => planPreset(name, preset, program, choice),
  };
}

async function planPreset(name: string, preset: Preset, program: string, choice: ModelChoice): Promise<AcpPlan> {
  const { title, mode, effortKey, overridesVariable } = preset;
  if (choice.effort && !effortKey) {
    throw new BridgeError('invalid_argument', `${title} has no setting for effort.`, 'Leave effort out.');
  }
  const start = await startOf(title, program, preset.args);
  const [folder, inHome] = [folderOf(preset), preset.folder.name];
  const source = { preset: name, folder };
  const owner = readOwnerSettings(source, choice.model ?? null);
  const { api, model, written } = owner;
  const effort = choice.effort ?? (effortKey && digString(written, 'model', effortKey)) ?? null;
  const named = [dig(written, 'context', 'fileName')].flat().filter((file) => typeof file === 'string');
  // Any other name might lead to the files beside them, which hold keys.
  const instructions = [preset.instructions, ...named].filter((file) => file === basename(file) && /\.md$/i.test(file));
  const settingsFile = join(inHome, 'settings.json');
  const overrides = overridesVariable && { [overridesVariable]: join(homedir(), settingsFile) };
  return {
    ...{ protocol: 'acp', ...start, title, mode, api, source, model, effort },
    variables: { ...usualVariables(api), ...preset.variables, ...overrides },
    settings: { [settingsFile]: settingsFor(preset, owner, effort, named) },
    shares: [
      ...shareFrom(folder, [...new Set(instructions)], inHome),
      ...shareSkills(join(folder, 'skills'), join(inHome, 'skills')),
      ...shareCommonSkills(),
    ],
  };
}

function settingsFor(preset: Preset, owner: OwnerSettings, effort: string | null, fileName: string[]): JsonObject {
  const { login, api, model, entry, written } = owner;
  const relayed = {
    ...{ id: model, baseUrl: '{url}', envKey: APIS[api].variables.key, wireApi: entry?.wireApi },
    generationConfig: withoutSecrets(dig(entry ?? written.model, 'generationConfig')),
  };
  return {
    ...preset.settings,
    security: { auth: { selectedType: login } },
    model: { ...(model && { name: model }), ...(effort && preset.effortKey && { [preset.effortKey]: effort }) },
    ...(fileName.length > 0 && { context: { fileName } }),
    ...(preset.listsProviders && { modelProviders: { [login]: [relayed] } }),
  };
}

/** The relay adds the headers. */
function withoutSecrets(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutSecrets);
  if (!isObject(value)) return value;
  const kept = Object.entries(value).filter(([key]) => key !== 'customHeaders' && !CREDENTIAL_NAME.test(key));
  return Object.fromEntries(kept.map(([key, inner]) => [key, withoutSecrets(inner)]));
}
