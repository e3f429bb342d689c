// What a client may ask for: the chosen agents and the allowed folders.
import { draftAgentNamed, draftReadiness } from '../../core/agents/drafts/agents.js';
import { draftGrants } from '../../core/agents/drafts/policy.js';
import { extrasOf } from '../../core/agents/drafts/settings.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { toBridgeError } from '../../core/base/errors.js';
import { probeSandbox } from '../../core/os/sandbox/probe.js';
import { allowsWriting, type Grant, listGrants } from '../../core/workspace/grants.js';

type ReadyAgent = { name: string; models: string[]; more_models?: number };
type Workspace = { name?: string; path: string; modes: string[]; allowed_hosts?: string[] };

/** `problems` says what keeps an agent, or every job, from starting, and what the owner can do about it. */
export type Options = { agents: ReadyAgent[]; workspaces: Workspace[]; problems?: string[] };

const SHOWN_MODELS = 40;

export async function listOptions(bridge: Bridge): Promise<Options> {
  const { home, config } = bridge;
  const [sandbox, found] = await Promise.all([
    probeSandbox(home),
    Promise.all(config.jobs.agents.map((name) => examineAgent(bridge, name))),
  ]);
  const workspaces = draftGrants(bridge).map((grant) => describeWorkspace(bridge, grant));
  const ask = (...words: string[]): string => `The owner can run \`${ownerCommand(home, ...words)}\`.`;
  const problems = [
    !sandbox.works && `No job can start. ${sandbox.problem} The owner can mend it: ${sandbox.remedy}`,
    found.length === 0 && `No agent is chosen. ${ask('agents', 'add', 'NAME')}`,
    workspaces.length === 0 && `No folder is allowed. ${ask('workspace', 'add', 'DIR', '--write')}`,
    ...found,
  ].filter((entry) => typeof entry === 'string');
  const agents = sandbox.works ? found.filter((entry) => typeof entry !== 'string') : [];
  return { agents, workspaces, ...(problems.length > 0 && { problems }) };
}

/** The agent, or why it is not ready. */
async function examineAgent(bridge: Bridge, name: string): Promise<ReadyAgent | string> {
  try {
    const readiness = await draftReadiness(draftAgentNamed(name, bridge), bridge);
    if (!readiness.ready) return `${name} is not ready. ${readiness.reason} ${readiness.action}`;
    const more = readiness.models.length - SHOWN_MODELS;
    return { name, models: readiness.models.slice(0, SHOWN_MODELS), ...(more > 0 && { more_models: more }) };
  } catch (cause) {
    // The config may name an agent that this version does not have.
    return toBridgeError(cause).message;
  }
}

function describeWorkspace(bridge: Bridge, grant: Grant): Workspace {
  const { path, modes } = grant;
  const name = listGrants(bridge, 'hands').find((named) => named.path === path)?.name;
  const { hosts } = extrasOf(bridge, path);
  return {
    ...(name && { name }),
    path,
    modes: [...(modes.includes('read-only') ? ['read'] : []), ...(allowsWriting(grant) ? ['draft'] : [])],
    ...(hosts.length > 0 && { allowed_hosts: hosts }),
  };
}
