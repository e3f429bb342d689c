import { existsSync } from 'node:fs';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import type { ToolsetName } from '../../../core/base/config/schema.js';
import { BridgeError } from '../../../core/base/errors.js';
import { editConfig } from '../../../core/os/edit-config.js';
import { addAgents } from '../agents.js';
import type { Target } from '../client.js';
import { CLIENTS, connectClient } from '../clients/connect.js';
import { commandLink, linkCommand } from '../command-link.js';
import { saveTopic, type Topic } from '../notices.js';
import { addWorkspace, checkWorkspace, type WorkspaceRequest } from '../workspaces.js';
import { switchOnApiServer, switchToManualApprovals } from './hermes-edits.js';
import { type PageChoice, setUpPage } from './page.js';
import type { Survey } from './survey.js';

export const HONEST_LIMITS = [
  'The jobs toolset runs each agent in a sandbox, on a copy of a folder.',
  'A client can read that folder, and only you can apply its changes.',
  '',
  'The core toolset limits what a client may ask for. It is no sandbox:',
  '- Through Hermes, or OpenCode if you switch it on, a client can run any',
  '  command as you without asking, and could even type an approval.',
  '- Through Codex, even read-only, it can read every file that you can,',
  '  except in protected folders such as ~/.ssh.',
  'To switch an agent off: bridge config set hermes.enabled false',
  '',
  'Neither is a defence against a program that already runs as you.',
].join('\n');

/** What the owner chose, by flags or by answers. */
export type Choices = {
  /** Left out to keep those of the config. */
  toolsets?: ToolsetName[];
  /** The agents to add for drafts. */
  agents: string[];
  hermesApi: boolean;
  hermesPort?: number;
  manualApprovals: boolean;
  workspaces: WorkspaceRequest[];
  clients: Target[];
  link: boolean;
  page?: PageChoice;
  /** Where notices go. */
  topic?: Topic;
};

/** Carries out the choices, and tells `report` of each change as it is made. */
export async function install(
  bridge: Bridge,
  { places, hermes }: Survey,
  choices: Choices,
  report: (change: string) => void,
): Promise<void> {
  const { home } = bridge;
  for (const request of choices.workspaces) checkWorkspace(bridge, request);
  if (!hermes && (choices.hermesApi || choices.manualApprovals || choices.hermesPort)) {
    const action = 'Run `hermes setup` first, or name its folder with --hermes-home.';
    throw new BridgeError('not_configured', 'Hermes has no home here, or is switched off.', action);
  }

  const existed = existsSync(home.configFile);
  // First, since it refuses an agent that is not installed.
  const added = choices.agents.length > 0 && (await addAgents(bridge, choices.agents));
  if (editConfig(home, places) || added) report(`${existed ? 'Updated' : 'Wrote'} ${home.configFile}.`);
  if (added) report(`Chose ${choices.agents.join(', ')} for drafts.`);
  if (choices.toolsets && editConfig(home, [{ key: ['toolsets'], value: choices.toolsets }])) {
    report(`Set the toolsets to ${choices.toolsets.join(', ')}.`);
  }
  if (hermes && ((choices.hermesApi && hermes.needsApi) || choices.hermesPort)) {
    const done = `Switched on Hermes's API server in ${hermes.files.env}.`;
    if (switchOnApiServer(home, hermes.files, choices.hermesPort)) report(done);
  }
  if (hermes?.needsApprovals && choices.manualApprovals && switchToManualApprovals(home, hermes.files)) {
    report(`Set manual approvals in ${hermes.files.config}.`);
  }
  for (const request of choices.workspaces) {
    const { path, changed } = addWorkspace(bridge, request);
    if (changed) report(`Added the ${request.write ? 'writable' : 'read-only'} workspace ${path}.`);
  }
  for (const target of choices.clients) {
    const { changed } = await connectClient(home, target);
    if (changed) report(`Registered the bridge with ${CLIENTS[target.client].title} in ${target.file}.`);
  }
  if (choices.link && linkCommand(home)) report(`Linked ${commandLink()}.`);
  if (choices.topic && saveTopic(home, choices.topic)) report('Saved the topic for notices as notify.url.');
  if (choices.page) await setUpPage(bridge, choices.page, report);
}
