// An ACP agent that the owner has defined, in `jobs.custom_agents`.
import { configuredPath } from '../../base/config/load.js';
import type { CustomAgent } from '../../base/config/sections/jobs.js';
import { BridgeError } from '../../base/errors.js';
import type { Home } from '../../base/home.js';
import { requireProgram } from '../../os/find.js';
import type { DraftPlanner, ModelChoice } from '../draft-agent.js';
import { shareCommonSkills } from '../draft-shares.js';
import { usualVariables } from '../model-apis.js';
import { readCustomKey, savedKeyFile } from './custom-key.js';
import type { AcpPlan } from './plan.js';
import { startOf } from './program.js';

const SECRET_NAME = /(key|token|secret|password)$/i;

export function customPlanner(name: string, home: Home, agent: CustomAgent): DraftPlanner<AcpPlan> {
  const source = {
    ...{ name, url: agent.url, keyVariable: agent.key_variable },
    keyFile: agent.saved_key ? savedKeyFile(home, name) : undefined,
  };
  async function plan(program: string, choice: ModelChoice): Promise<AcpPlan> {
    if (choice.effort)
      throw new BridgeError('invalid_argument', `${name} has no setting for effort.`, 'Leave effort out.');
    checkHoldsNoKey(agent, readCustomKey(source));
    return {
      ...{ protocol: 'acp', ...(await startOf(name, program, agent.args)), title: name, api: agent.api, source },
      model: choice.model ?? agent.models[0] ?? null,
      effort: null,
      mode: agent.mode ?? null,
      variables: { ...usualVariables(agent.api), ...agent.variables },
      settings: {},
      shares: shareCommonSkills(),
      sharedPaths: agent.shared_paths.map((path) => configuredPath(home, path)),
    };
  }
  return {
    programKey: ['jobs', 'custom_agents', name, 'program'],
    opensSession: true,
    locate() {
      const action = `Install it, or set jobs.custom_agents.${name}.program.`;
      return requireProgram(home, agent.program, name, action);
    },
    models: (program) => plan(program, {}).then(() => agent.models),
    plan,
  };
}

/** The arguments and variables are stored with each job, and its commands can read them. */
export function checkHoldsNoKey({ args, variables, url }: CustomAgent, key: string | undefined): void {
  const flags = args.flatMap((word, index): [string, string][] => {
    const [flag = '', value = args[index + 1] ?? ''] = word.split(/=(.*)/s);
    return flag.startsWith('-') && !value.startsWith('-') ? [[flag, value]] : [];
  });
  const named = [...flags, ...Object.entries(variables)].find(
    ([name, value]) => SECRET_NAME.test(name) && value !== '' && !value.includes('{key}') && looksSecret(value),
  );
  const holdsKey =
    key !== undefined &&
    looksSecret(key) &&
    [url, ...args, ...Object.values(variables)].some((text) => text.includes(key));
  if (!named && !holdsKey) return;
  const message = `${named ? `The value of ${named[0]} looks like a key` : 'The definition holds the key'}, which every job could read.`;
  throw new BridgeError(
    'invalid_argument',
    message,
    'Write {key} in its place, and give the key with --save-key or --key-env.',
  );
}

/** Switches and the stand-ins that local servers take, such as "ollama", are short. */
function looksSecret(value: string): boolean {
  return value.length >= 12;
}
