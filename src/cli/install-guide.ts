// Turns the flags of `install`, and the owner's answers on a terminal, into its choices.
import { log, note } from '@clack/prompts';
import type { Bridge } from '../core/base/bridge/bridge.js';
import { BridgeError } from '../core/base/errors.js';
import { escapeControls } from '../core/base/text/terminal.js';
import type { ClientName, Target } from '../owner/setup/client.js';
import { CLIENTS, locateClient } from '../owner/setup/clients/connect.js';
import { type Choices, HONEST_LIMITS } from '../owner/setup/install/install.js';
import type { FoundAgent, Survey } from '../owner/setup/install/survey.js';
import { breadthWarning, checkWorkspace, defaultWorkspaces, type WorkspaceRequest } from '../owner/setup/workspaces.js';
import { formatTable } from './format.js';
import { printNotice } from './output.js';
import { askText, askYesNo, ON_STDERR } from './prompts.js';

export type InstallFlags = {
  yes: boolean;
  workspace?: string[];
  write?: boolean;
  'hermes-api'?: boolean;
  'hermes-port'?: number;
  'manual-approvals'?: boolean;
  link?: boolean;
  connect?: (ClientName | 'none')[];
};

/** Answers a yes-or-no question that no flag has answered. */
type Decide = (question: string) => Promise<boolean>;

/** `--yes` accepts every optional step. Without `--yes` or a terminal, all of them are skipped. */
export async function choose(bridge: Bridge, found: Survey, flags: InstallFlags, guided: boolean): Promise<Choices> {
  const agents = formatTable(found.agents.map(describeAgent));
  if (guided) {
    note(escapeControls(agents), 'Agents', ON_STDERR);
    note(HONEST_LIMITS, 'What the bridge does not protect', ON_STDERR);
  } else printNotice(`${agents}\n\n${HONEST_LIMITS}\n`);

  const decide: Decide = async (question) => {
    if (guided) return askYesNo(question, true);
    if (!flags.yes) printNotice(`Skipped, for want of a terminal or --yes: ${question}`);
    return flags.yes;
  };
  const offer = async (needed: boolean | undefined, question: string): Promise<boolean> =>
    Boolean(needed) && decide(question);
  const { hermes } = found;
  const named = flags.workspace?.map((folder) => ({ folder, write: flags.write }));
  return {
    hermesPort: flags['hermes-port'],
    hermesApi:
      flags['hermes-api'] ??
      (await offer(hermes?.needsApi, "Switch on Hermes's API server, which the bridge talks to?")),
    manualApprovals:
      flags['manual-approvals'] ??
      (await offer(hermes?.needsApprovals, 'Have Hermes ask you before a dangerous command, and wait 15 minutes?')),
    workspaces: named ?? (guided && defaultWorkspaces(bridge).length === 0 ? await askWorkspaces(bridge) : []),
    clients: await chooseClients(found.clients, flags.connect, decide),
    link: flags.link ?? (await offer(found.needsLink, 'Add the `bridge` command to ~/.local/bin?')),
  };
}

function describeAgent({ name, binary, version, problem }: FoundAgent): string[] {
  if (!binary) return [name, problem ?? 'not on PATH'];
  return [name, version ?? `${binary} does not run. ${problem}`];
}

async function askWorkspaces(bridge: Bridge): Promise<WorkspaceRequest[]> {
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
    const write = await askYesNo('May Codex change files there, each time that you approve a job?', false);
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
