// `bridge agents add NAME --command`: an agent that speaks ACP and has no preset.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { definitionOf } from '../../core/agents/acp/agents.js';
import { savedKeyFile } from '../../core/agents/acp/custom-key.js';
import { checkHoldsNoKey } from '../../core/agents/acp/custom-planner.js';
import { plannerOf } from '../../core/agents/drafts/agents.js';
import { sessionInSandbox } from '../../core/agents/drafts/trial.js';
import { checkSharedPath } from '../../core/agents/drafts/view.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { checkConfig } from '../../core/base/config/schema.js';
import { VARIABLE_NAME } from '../../core/base/config/sections/codex.js';
import { AGENT_NAME, type CustomAgent, type ModelApi } from '../../core/base/config/sections/jobs.js';
import { BridgeError, toBridgeError } from '../../core/base/errors.js';
import { expandTilde } from '../../core/base/home.js';
import { digString } from '../../core/base/text/json.js';
import { liveJobs } from '../../core/jobs/queries.js';
import { editConfig } from '../../core/os/edit-config.js';
import { type Environment, inheritedEnvironment } from '../../core/os/environment.js';
import { findProgram } from '../../core/os/find.js';
import { probeSandbox } from '../../core/os/sandbox/probe.js';
import { protectionOf } from '../../core/workspace/owner-protection.js';
import { AGENTS } from '../../toolsets/agents.js';
import { splitCommand } from '../../toolsets/operator/commands/words.js';
import { type KeyReader, saveKey } from './agent-keys.js';

/** As the flags give it. */
export type Definition = Partial<
  Record<'url' | 'key-env' | 'mode', string> & Record<'model' | 'env' | 'share', string[]>
> & {
  command: string;
  api?: ModelApi;
};

/** The flag behind each field of a definition, where their names differ. */
const FLAGS: Record<string, string> = {
  ...{ program: 'command', args: 'command', models: 'model' },
  ...{ variables: 'env', key_variable: 'key-env', shared_paths: 'share' },
};

/** The key is asked for last, and nothing is written unless all is well. */
export async function defineAgent(
  bridge: Bridge,
  names: string[],
  given: Definition,
  readKey?: KeyReader,
): Promise<void> {
  const { home } = bridge;
  const name = checkNewName(names);
  const [file, ...args] = splitCommand(given.command);
  const program = findProgram(home, file.includes('/') ? resolve(expandTilde(file)) : file);
  if (!program) {
    const action = 'Begin --command with a program on PATH, or with its path. Give variables with --env.';
    throw new BridgeError('unavailable', 'The program that --command names was not found.', action);
  }
  // An owner who corrects a definition need not type its key again. No other address gets that key unasked.
  const earlier = definitionOf(bridge, name);
  const keepsKey = earlier?.saved_key && earlier.url === given.url && given['key-env'] === undefined;
  const value = {
    ...{ program, args: args.map(expandTilde), api: given.api, url: given.url, models: given.model, mode: given.mode },
    variables: given.env && parseVariables(given.env),
    key_variable: given['key-env'],
    saved_key: readKey || keepsKey ? true : undefined,
    shared_paths: given.share?.map((path) => sharedPath(bridge, path)),
  };
  const agent = checkDefinition(name, value);
  checkNoJobElsewhere(bridge, name, agent.url);
  const changes = [{ key: ['jobs', 'custom_agents', name], value }];
  checkHoldsNoKey(agent, agent.key_variable && keyInVariable(agent.key_variable));
  if (readKey) await saveKey(bridge, name, readKey, (key) => checkHoldsNoKey(agent, key));
  editConfig(home, changes);
}

/** Why the agent would not start in a job, if the sandbox itself works. */
export async function obstacleInSandbox(bridge: Bridge, name: string): Promise<string | undefined> {
  const probe = await probeSandbox(bridge.home);
  try {
    const planner = await plannerOf(name, bridge);
    if (probe.works) await sessionInSandbox(bridge, planner, probe.support);
    return undefined;
  } catch (cause) {
    const { message, action } = toBridgeError(cause);
    return `${message} ${action}`;
  }
}

/** What `agents remove` keeps, since a running job needs the key. */
export function leftBehind(bridge: Bridge, name: string): string | undefined {
  if (!definitionOf(bridge, name)) return undefined;
  const unset = ownerCommand(bridge.home, 'config', 'unset', `jobs.custom_agents.${name}`);
  const file = savedKeyFile(bridge.home, name);
  return `The definition of ${name} stays until you run \`${unset}\`.${existsSync(file) ? ` Its key stays in ${file}.` : ''}`;
}

/** A bad value is not in the config file, so the error names its flag. */
function checkDefinition(name: string, value: object): CustomAgent {
  const result = checkConfig({ jobs: { custom_agents: { [name]: value } } });
  if (result.success) return result.data.jobs.custom_agents[name] as CustomAgent;
  const problems = result.error.issues.map(({ path, message }) => {
    const field = String(path[3]);
    return `--${FLAGS[field] ?? field} ${message}`;
  });
  throw new BridgeError('usage', `${[...new Set(problems)].join('; ')}.`, 'See `bridge agents add --help`.');
}

/** A job keeps its address but reads the key for each request, so it would send the new provider's key to the old one. */
function checkNoJobElsewhere(bridge: Bridge, name: string, url: string): void {
  const job = liveJobs(bridge).find(
    ({ spec }) => digString(spec, 'agent') === name && digString(spec, 'plan', 'source', 'url') !== url,
  );
  if (!job) return;
  const action = `Wait for it, or stop it with \`${ownerCommand(bridge.home, 'jobs', 'cancel', job.id)}\`.`;
  throw new BridgeError('busy', `A job of ${name} still uses its earlier address.`, action);
}

function checkNewName([name = '', ...others]: string[]): string {
  if (others.length > 0) {
    throw new BridgeError(
      'usage',
      '--command defines one agent.',
      'Give one name, and put the whole command in quotes.',
    );
  }
  if (name in AGENTS)
    throw new BridgeError('usage', `The name ${name} is taken.`, `Choose another, such as ${name}-acp.`);
  if (AGENT_NAME.test(name)) return name;
  const action = 'Use a small letter, then up to 31 small letters, digits, hyphens and underscores.';
  throw new BridgeError('usage', `${JSON.stringify(name)} cannot be an agent's name.`, action);
}

function parseVariables(entries: string[]): Environment {
  return Object.fromEntries(
    entries.map((entry) => {
      const [name = '', value] = entry.split(/=(.*)/s);
      if (VARIABLE_NAME.test(name) && value !== undefined) return [name, value];
      throw new BridgeError('usage', '--env takes NAME=VALUE.', 'Give each variable an --env of its own.');
    }),
  );
}

function sharedPath(bridge: Bridge, asked: string): string {
  const path = resolve(expandTilde(asked));
  if (!existsSync(path)) throw new BridgeError('not_found', `There is no ${path} to share.`, 'Check the path.');
  checkSharedPath(path, protectionOf(bridge));
  return path;
}

/** A key typed in place of a variable's name can look like one, so the error does not quote it. */
function keyInVariable(variable: string): string {
  const key = inheritedEnvironment()[variable]?.trim();
  if (key) return key;
  const action = 'Give the name of an exported variable, without a $, or use --save-key.';
  throw new BridgeError('not_configured', 'The variable that --key-env names is not set.', action);
}
