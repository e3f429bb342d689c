import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readSettingsFile } from '../../../base/config/settings-file.js';
import { expandTilde } from '../../../base/home.js';
import { dig, digList, digString, type JsonObject, parseJson } from '../../../base/text/json.js';
import { MIB } from '../../../base/text/sizes.js';
import { runProgram } from '../../../os/run.js';
import type { DraftPlanner, ModelChoice, Share } from '../../draft-agent.js';
import { installationOf, shareCommonSkills, shareFrom, shareSkills } from '../../draft-shares.js';
import { filterTable, locateCodexHome, readConfig, readOwnerSettings } from '../owner-settings.js';
import { findCodex } from '../submit.js';
import type { CodexPlan } from './plan.js';
import { providerEntry, readProvider } from './provider.js';

/** Of the settings that any Codex job keeps, these speak of the owner's login, provider or folders. */
const LEFT_BEHIND = /^(model_providers|.*_base_url|.*_credentials_store|forced_.*|sqlite_home)$/;
const INSTRUCTIONS = /^((developer_)?instructions|compact_prompt|project_doc_.*)$/;
/** Settings that name a file. The job finds it in its Codex home, under the setting's name. */
const FILE_SETTINGS = ['model_instructions_file', 'model_catalog_json'];
/** Of a provider's entry, these hold neither an address nor a credential. */
const PROVIDER_TRAITS = /^(name|wire_api|.*_max_retries|stream_idle_timeout_ms)$/;

const MAX_CATALOG_BYTES = 16 * MIB;

export const planner: DraftPlanner<CodexPlan> = {
  programKey: ['codex', 'binary'],
  locate: findCodex,
  plan: async (program, choice) => planCodex(program, choice),
  async models(program) {
    const { codexHome, login, model } = planCodex(program, {});
    const offered = login === 'provider' ? [] : await listCatalog(program, codexHome);
    return [...new Set([...(model ? [model] : []), ...offered])];
  },
};

function planCodex(found: string, choice: ModelChoice): CodexPlan {
  const [program, codexHome] = [realpathSync(found), locateCodexHome()];
  const config = readConfig(join(codexHome, 'config.toml'));
  const provider = digString(config, 'model_provider') ?? 'openai';
  const { login, claims } = readProvider(codexHome, provider);
  const files = shareNamedFiles(codexHome, config);
  // Codex's own installer puts its helpers beside the program's folder.
  const bundle = dirname(dirname(program));
  return {
    program,
    model: choice.model ?? digString(config, 'model') ?? null,
    effort: choice.effort ?? null,
    installation: [existsSync(join(bundle, 'codex-package.json')) ? bundle : installationOf(program)],
    shares: [
      ...shareFrom(codexHome, ['AGENTS.md', 'AGENTS.override.md'], '.codex'),
      ...shareSkills(join(codexHome, 'skills'), '.codex/skills'),
      ...shareCommonSkills(),
      ...files.map(([, share]) => share),
    ],
    codexHome,
    provider,
    login,
    tier: digString(claims?.identity, 'https://api.openai.com/auth', 'chatgpt_plan_type') ?? null,
    settings: {
      ...filterTable(readOwnerSettings(codexHome).settings, (_, key) => !LEFT_BEHIND.test(key)),
      ...filterTable(config, (_, key) => INSTRUCTIONS.test(key)),
      ...Object.fromEntries(files.map(([key]) => [key, key])),
      model_providers: { relay: filterTable(providerEntry(config, provider), (_, key) => PROVIDER_TRAITS.test(key)) },
    },
  };
}

function shareNamedFiles(codexHome: string, config: JsonObject): [string, Share][] {
  return FILE_SETTINGS.flatMap((key) => {
    const file = digString(config, key);
    return file ? [[key, { source: resolve(codexHome, expandTilde(file)), inHome: `.codex/${key}` }]] : [];
  });
}

/** What the provider last told Codex, else what Codex ships with. Neither needs the network. */
async function listCatalog(program: string, codexHome: string): Promise<string[]> {
  const options = { env: readOwnerSettings(codexHome).env, maxBytes: MAX_CATALOG_BYTES };
  const text =
    readSettingsFile(join(codexHome, 'models_cache.json'), MAX_CATALOG_BYTES) ??
    (await runProgram(program, ['debug', 'models', '--bundled'], options)).stdout.toString();
  const listed = digList(parseJson(text), 'models').filter((model) => dig(model, 'visibility') === 'list');
  return listed.flatMap((model) => digString(model, 'slug') ?? []);
}
