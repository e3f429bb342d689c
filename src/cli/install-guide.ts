// Turns the flags of `install`, and the owner's answers on a terminal, into its choices.
import { log, note } from '@clack/prompts';
import type { Bridge } from '../core/base/bridge/bridge.js';
import type { ToolsetName } from '../core/base/config/schema.js';
import { BridgeError } from '../core/base/errors.js';
import { escapeControls } from '../core/base/text/terminal.js';
import { writtenConfig } from '../core/os/edit-config.js';
import { DRAFT_AGENT_NAMES, isJobsAlone, listAgents } from '../owner/setup/agents.js';
import type { ClientName, Target } from '../owner/setup/client.js';
import { CLIENTS, locateClient } from '../owner/setup/clients/connect.js';
import { type Choices, HONEST_LIMITS } from '../owner/setup/install/install.js';
import type { FoundAgent, Survey } from '../owner/setup/install/survey.js';
import { readInstalled } from '../owner/setup/installed.js';
import { breadthWarning, checkWorkspace, defaultWorkspaces, type WorkspaceRequest } from '../owner/setup/workspaces.js';
import { agentTitle } from '../toolsets/agents.js';
import { parseToolsets } from '../toolsets/toolsets.js';
import { formatTable } from './format.js';
import { printNotice } from './output.js';
import { askNotices, askPage } from './phone.js';
import { askChoice, askText, askYesNo, ON_STDERR } from './prompts.js';

export type InstallFlags = {
  yes: boolean;
  toolsets?: string;
  agent?: string[];
  workspace?: string[];
  write?: boolean;
  'hermes-api'?: boolean;
  'hermes-port'?: number;
  'manual-approvals'?: boolean;
  link?: boolean;
  'no-page'?: boolean;
  'no-notices'?: boolean;
  connect?: (ClientName | 'none')[];
};

/** Answers a yes-or-no question that no flag has answered. */
type Decide = (question: string) => Promise<boolean>;

/** `--yes` accepts every optional step but the page and notices. Without `--yes` or a terminal, all of them are skipped. */
export async function choose(bridge: Bridge, found: Survey, flags: InstallFlags, guided: boolean): Promise<Choices> {
  const flagged = flags.toolsets === undefined ? undefined : parseToolsets(flags.toolsets);
  const agents = formatTable(found.agents.map(describeAgent));
  if (guided) {
    note(escapeControls(agents), 'Agents', ON_STDERR);
    note(HONEST_LIMITS, 'What a client can do', ON_STDERR);
  } else printNotice(`${agents}\n\n${HONEST_LIMITS}\n`);

  const decide: Decide = async (question) => {
    if (guided) return askYesNo(question, true);
    if (!flags.yes) printNotice(`Skipped, for want of a terminal or --yes: ${question}`);
    return flags.yes;
  };
  const offer = async (needed: boolean | undefined, question: string): Promise<boolean> =>
    Boolean(needed) && decide(question);
  const toolsets = flagged ?? (guided ? await askToolsets(bridge) : undefined);
  const inForce = toolsets ?? bridge.config.toolsets;
  // `--yes` alone chooses no agent, so that it does what it did before there were drafts.
  const offersAgents = inForce.includes('jobs') && (guided || flagged);
  // A draft runs a Hermes of its own, which needs neither the API server nor approvals.
  const hermes = isJobsAlone(inForce) ? null : found.hermes;
  const named = flags.workspace?.map((folder) => ({ folder, write: flags.write }));
  return {
    toolsets,
    agents:
      flags.agent?.filter((name) => name !== 'none') ?? (offersAgents ? await chooseAgents(bridge, found, decide) : []),
    hermesPort: flags['hermes-port'],
    hermesApi:
      flags['hermes-api'] ??
      (await offer(hermes?.needsApi, "Switch on Hermes's API server, which the bridge talks to?")),
    manualApprovals:
      flags['manual-approvals'] ??
      (await offer(hermes?.needsApprovals, 'Have Hermes ask you before a dangerous command, and wait 15 minutes?')),
    workspaces: named ?? (guided && defaultWorkspaces(bridge).length === 0 ? await askWorkspaces(bridge, inForce) : []),
    clients: await chooseClients(found.clients, flags.connect, decide),
    link: flags.link ?? (await offer(found.needsLink, 'Add the `bridge` command to ~/.local/bin?')),
    // `--yes` takes neither: each ends with a secret that a person has to carry to a phone.
    page: guided && !flags['no-page'] ? await askPage(bridge) : undefined,
    topic: guided && !flags['no-notices'] ? await askNotices(bridge) : undefined,
  };
}

function describeAgent({ name, binary, version, problem }: FoundAgent): string[] {
  if (!binary) return [name, problem ?? 'not on PATH'];
  return [name, version ?? `${binary} does not run. ${problem}`];
}

/** Asks only if the config names none. A home that is in use starts on its own choice, so Enter takes no tool away. */
async function askToolsets(bridge: Bridge): Promise<ToolsetName[] | undefined> {
  if (writtenConfig(bridge.home).toolsets) return undefined;
  const { connections, tunnel } = readInstalled(bridge.home);
  const inUse = connections.length > 0 || tunnel || defaultWorkspaces(bridge).length > 0;
  const titles: [string, string][] = [
    ['jobs', 'jobs alone: every agent works in a sandboxed copy (recommended)'],
    ['core,jobs', 'jobs and core'],
    ['core', 'core alone: agents work in place, with the tools of hermes-mcp-bridge'],
  ];
  return parseToolsets(await askChoice('Which tools should clients get?', titles, inUse ? 'core' : 'jobs'));
}

/** Those that are ready come first, since the first is the default. */
async function chooseAgents(bridge: Bridge, found: Survey, decide: Decide): Promise<string[]> {
  const chosen: string[] = [];
  for (const name of DRAFT_AGENT_NAMES.filter((known) => !bridge.config.jobs.agents.includes(known))) {
    const title = agentTitle(name);
    const runs = found.agents.some((agent) => agent.name === title && agent.version);
    if (runs && (await decide(`Let ${title} work in drafts?`))) chosen.push(name);
  }
  if (chosen.length < 2) return chosen;
  const agents = await listAgents(bridge, chosen);
  return agents.sort((a, b) => Number(b.ready) - Number(a.ready)).map(({ name }) => name);
}

async function askWorkspaces(bridge: Bridge, toolsets: ToolsetName[]): Promise<WorkspaceRequest[]> {
  const mayWrite = isJobsAlone(toolsets)
    ? 'May agents draft changes there, for you to apply?'
    : 'May Codex change files there, each time that you approve a job? That also allows drafts.';
  const requests: WorkspaceRequest[] = [];
  for (;;) {
    const question =
      requests.length > 0
        ? 'Another folder (Enter for none)'
        : 'A folder that clients may use, such as . or ~/code/shop (Enter for none)';
    const folder = await askText(question, (answer) => answer && checkWorkspace(bridge, { folder: answer }));
    if (!folder) return requests;
    const warning = breadthWarning(checkWorkspace(bridge, { folder }));
    if (warning && !(await askYesNo(`${warning} Use it all the same?`, false))) continue;
    const write = await askYesNo(mayWrite, isJobsAlone(toolsets));
    requests.push({ folder, write: write && isWritable(bridge, folder) });
  }
}

function isWritable(bridge: Bridge, folder: string): boolean {
  try {
    checkWorkspace(bridge, { folder, write: true });
    return true;
  } catch (error) {
    if (!(error instanceof BridgeError)) throw error;
    log.warn(escapeControls(`${error.message} It stays read-only.`), ON_STDERR);
    return false;
  }
}

async function chooseClients(waiting: Target[], named: InstallFlags['connect'], decide: Decide): Promise<Target[]> {
  if (named) return Promise.all(named.filter((name) => name !== 'none').map((name) => locateClient(name)));
  const chosen: Target[] = [];
  for (const target of waiting) {
    if (await decide(`Connect ${CLIENTS[target.client].title} as a client?`)) chosen.push(target);
  }
  return chosen;
}
