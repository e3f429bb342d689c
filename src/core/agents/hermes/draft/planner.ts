import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { hermesRoot } from '../../../base/config/hermes-files.js';
import { readSettingsFile } from '../../../base/config/settings-file.js';
import { BridgeError } from '../../../base/errors.js';
import { isWithin, realPath } from '../../../base/paths.js';
import { digNumber, digString } from '../../../base/text/json.js';
import { requireProgram } from '../../../os/find.js';
import type { DraftPlanner, ModelChoice } from '../../draft-agent.js';
import { shareFrom, shareSkills } from '../../draft-shares.js';
import { refuseSelfInstalling } from '../self-installing.js';
import type { HermesPlan } from './plan.js';
import { resolveProvider } from './provider.js';

export const planner: DraftPlanner<HermesPlan> = {
  programKey: ['worker', 'hermes_binary'],
  locate({ home, config }) {
    const action = 'Install it with `pipx install hermes-agent`, or set worker.hermes_binary.';
    return requireProgram(home, config.worker.hermes_binary, 'Hermes', action);
  },
  models: async (program) => [String((await planHermes(program, {})).model)],
  plan: planHermes,
};

async function planHermes(found: string, choice: ModelChoice): Promise<HermesPlan> {
  refuseSelfInstalling(found);
  const [program, profile] = [pythonOf(found), activeProfile()];
  const { facts, apiMode } = await resolveProvider(program, profile, choice.model ?? null);
  const [model, modules] = [digString(facts, 'model'), String(facts.modules)];
  if (!model) throw new BridgeError('not_configured', 'Hermes has no model.', 'Choose one with `hermes model`.');
  return {
    program,
    model,
    effort: choice.effort ?? (digString(facts, 'effort') || null),
    installation: installationOf(facts.prefixes as string[], modules, profile),
    shares: [...shareFrom(profile, ['SOUL.md'], '.hermes'), ...shareSkills(join(profile, 'skills'), '.hermes/skills')],
    profile,
    apiMode,
    contextLength: digNumber(facts, 'context_length') ?? null,
    modules,
  };
}

function installationOf(prefixes: string[], modules: string, profile: string): string[] {
  if (existsSync(join(modules, '.env'))) {
    const message = `A draft can read Hermes's installation, and ${join(modules, '.env')} may hold keys.`;
    throw new BridgeError('policy_denied', message, `Move its lines to ${join(profile, '.env')}, and delete it.`);
  }
  // A virtual environment reaches its Python by links, so each folder is needed under both of its names.
  const folders = [...new Set([...prefixes, modules].flatMap((path) => [path, realPath(path)]))];
  const logins = [profile, join(homedir(), '.local/share')].map((path) => realPath(path));
  const tooWide = folders.find((folder) => logins.some((path) => isWithin(folder, path)));
  if (tooWide) {
    const message = `Hermes or its Python is installed straight into ${tooWide}, which also holds logins.`;
    throw new BridgeError('policy_denied', message, 'Install it in a folder of its own, as pipx and uv do.');
  }
  return folders.filter((path) => !folders.some((other) => other !== path && isWithin(other, path)));
}

/** pip's launcher names its Python in its first lines. Hermes's installer puts a shell script in front of that one. */
function pythonOf(program: string): string {
  const head = readFileSync(program, 'utf8').slice(0, 2000);
  const inner = /^exec "?(\/[^"\n]+\/hermes)\b/m.exec(head)?.[1];
  const python = [
    /^(?:#!|'''exec' ["']?|exec "?)(\/[^"'\n]*\/python[\d.]*)/m.exec(head)?.[1],
    join(dirname(inner ?? realpathSync(program)), 'python3'),
  ].find((path) => path && existsSync(path));
  if (python) return python;
  const action = "Set worker.hermes_binary to the `hermes` in Hermes's virtual environment.";
  throw new BridgeError('unavailable', `The Python that runs ${program} was not found.`, action);
}

function activeProfile(): string {
  const name = readSettingsFile(join(hermesRoot(), 'active_profile'))?.trim();
  return name && name !== 'default' ? join(hermesRoot(), 'profiles', name) : hermesRoot();
}
