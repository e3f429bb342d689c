// `bridge agents`: which agents may work in a draft.
import { draftReadiness, findDraftAgent, plannerOf, type Readiness } from '../../core/agents/drafts/agents.js';
import { draftGrants } from '../../core/agents/drafts/policy.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { valueAt } from '../../core/base/config/edit-json.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { BridgeError } from '../../core/base/errors.js';
import { realPath } from '../../core/base/paths.js';
import { digList, digString, parseJson } from '../../core/base/text/json.js';
import { CREDENTIAL_NAME } from '../../core/jobs/relay/secrets.js';
import { type Change, editConfig } from '../../core/os/edit-config.js';
import { inheritedEnvironment } from '../../core/os/environment.js';
import { findUsableProgram } from '../../core/os/find.js';
import { launchLine } from '../../core/os/launch-line.js';
import { runProgram } from '../../core/os/run.js';
import { probeSandbox } from '../../core/os/sandbox/probe.js';
import { allowsWriting } from '../../core/workspace/grants.js';
import { AGENTS } from '../../toolsets/agents.js';

export type AgentStatus = { name: string; chosen: boolean } & Readiness;

export const PASS_VARIABLES =
  "Keep the key in the agent's own settings, or see that your client passes it on (docs/setup.md).";

/** From the table itself, since the build reads the commands' options before any agent is registered. */
export const DRAFT_AGENT_NAMES: string[] = Object.keys(AGENTS)
  .filter((name) => AGENTS[name]?.draft)
  .sort();

/** Refuses a name that is neither built in nor in the config. `known` are the built-in ones. */
export function checkAgentNames(bridge: Bridge, names: string[], known: string[] = DRAFT_AGENT_NAMES): void {
  if (names.every((name) => known.includes(name))) return;
  const { agents, custom_agents } = bridge.config.jobs;
  const all = [...new Set([...known, ...Object.keys(custom_agents), ...agents])].sort();
  const unknown = names.find((name) => !all.includes(name));
  if (unknown === undefined) return;
  const action = `Use one of ${all.join(', ')}. \`bridge agents add --help\` says how to add any other that speaks ACP.`;
  throw new BridgeError('usage', `There is no agent named ${JSON.stringify(unknown)}.`, action);
}

const LIST_TIMEOUT_MS = 120_000;

/** Without names, the chosen agents. Finding out whether an agent is ready may run it, so no other is asked. */
export function listAgents(bridge: Bridge, names: string[] = bridge.config.jobs.agents): Promise<AgentStatus[]> {
  return Promise.all([...new Set(names)].map((name) => agentStatus(bridge, name)));
}

export async function agentStatus(bridge: Bridge, name: string): Promise<AgentStatus> {
  const chosen = bridge.config.jobs.agents.includes(name);
  const agent = findDraftAgent(name, bridge);
  const unknown = { ready: false, reason: 'There is no such agent.', action: 'Take it out of jobs.agents.' } as const;
  return { name, chosen, ...(agent ? await draftReadiness(agent, bridge) : unknown) };
}

/** Chooses all of the agents, or none if one is not installed. Says whether the config changed. */
export async function addAgents(bridge: Bridge, names: string[]): Promise<boolean> {
  const places = await Promise.all(names.map((name) => placeOf(bridge, name)));
  return editConfig(bridge.home, () => [
    ...places.flat(),
    { key: ['jobs', 'agents'], value: [...new Set([...bridge.config.jobs.agents, ...names])] },
  ]);
}

export function removeAgents(bridge: Bridge, names: string[]): boolean {
  if (!bridge.config.jobs.agents.some((name) => names.includes(name))) return false;
  return editConfig(bridge.home, () => [
    { key: ['jobs', 'agents'], value: bridge.config.jobs.agents.filter((name) => !names.includes(name)) },
  ]);
}

/** Stores the program's absolute path, since clients trim PATH. A path that works is left as it is written. */
async function placeOf(bridge: Bridge, name: string): Promise<Change[]> {
  const planner = await plannerOf(name, bridge);
  const configured = String(valueAt(bridge.config, planner.programKey) ?? name);
  const usable = findUsableProgram(bridge.home, configured);
  if (usable && configured.includes('/')) return [];
  // The name of an agent that the owner defined is not that of a program.
  const byName = DRAFT_AGENT_NAMES.includes(name) ? findUsableProgram(bridge.home, name) : undefined;
  // If there is none, `locate` throws the agent's own advice.
  return [{ key: planner.programKey, value: usable ?? byName ?? planner.locate(bridge) }];
}

/** `add` keeps a stored program that works, which surprises an owner who has installed another version since. */
export async function otherOnPath(bridge: Bridge, name: string): Promise<string | undefined> {
  const { home, config } = bridge;
  if (!DRAFT_AGENT_NAMES.includes(name)) return undefined;
  const { programKey } = await plannerOf(name, bridge);
  const kept = findUsableProgram(home, String(valueAt(config, programKey) ?? name));
  const found = findUsableProgram(home, name);
  if (!kept || !found || realPath(kept) === realPath(found)) return undefined;
  const change = ownerCommand(home, 'config', 'set', programKey.join('.'), found);
  return `It stays at ${kept}, although your PATH leads to another. To use that one, run \`${change}\`.`;
}

/**
 * Why an agent would not be ready without the keys that this shell exports, which a client may not pass on. The other
 * variables stay, since they may be what keeps the agent from going online.
 */
export async function obstacleForClients({ home }: Bridge, name: string): Promise<string | undefined> {
  const all = Object.entries(inheritedEnvironment());
  const kept = all.filter(([variable]) => !CREDENTIAL_NAME.test(variable));
  if (kept.length === all.length) return undefined;
  const { command, args, env } = launchLine(home, 'agents', 'list', name, '--json');
  const options = { env: { ...Object.fromEntries(kept), ...env }, cwd: '/', timeoutMs: LIST_TIMEOUT_MS };
  const [agent] = digList(parseJson((await runProgram(command, args, options)).stdout.toString()), 'agents');
  const reason = digString(agent, 'reason');
  return reason && `It is not ready under a client that passes on none of your keys. ${reason}`;
}

export function switchOnJobs({ home, config }: Bridge): string {
  const set = (...names: string[]): string => ownerCommand(home, 'config', 'set', 'toolsets', names.join());
  return `Run \`${set('jobs')}\`, or to keep the other tools, \`${set(...config.toolsets, 'jobs')}\`. Then restart your clients.`;
}

/** What still stands between the chosen agents and a client's first draft. */
export async function stepsLeft(bridge: Bridge): Promise<string[]> {
  const { home, config } = bridge;
  const probe = await probeSandbox(home);
  const add = ownerCommand(home, 'workspace', 'add', 'DIR', '--write');
  return [
    !probe.works && `${probe.problem} ${probe.remedy}`,
    !draftGrants(bridge).some(allowsWriting) && `A draft needs a writable workspace. Run \`${add}\`.`,
    !config.toolsets.includes('jobs') && `Clients need the jobs toolset, which is off. ${switchOnJobs(bridge)}`,
  ].filter((step) => step !== false);
}

export function isJobsAlone(toolsets: readonly string[]): boolean {
  return toolsets.every((name) => name === 'jobs');
}
