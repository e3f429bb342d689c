import { existsSync } from 'node:fs';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { BridgeError } from '../../../core/base/errors.js';
import { editConfig } from '../../../core/os/edit-config.js';
import type { Target } from '../client.js';
import { CLIENTS, connectClient } from '../clients/connect.js';
import { commandLink, linkCommand } from '../command-link.js';
import { addWorkspace, checkWorkspace, type WorkspaceRequest } from '../workspaces.js';
import { switchOnApiServer, switchToManualApprovals } from './hermes-edits.js';
import type { Survey } from './survey.js';

export const HONEST_LIMITS = [
  'The bridge limits what a remote client may ask for. It is no sandbox,',
  'and no defence against a program that already runs as you.',
  'Hermes with its terminal, and OpenCode, are such programs: they could',
  'even type an approval. Read-only Codex can read every file that you can.',
  'To switch an agent off: bridge config set hermes.enabled false',
].join('\n');

/** What the owner chose, by flags or by answers. */
export type Choices = {
  hermesApi: boolean;
  hermesPort?: number;
  manualApprovals: boolean;
  workspaces: WorkspaceRequest[];
  clients: Target[];
  link: boolean;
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
  if (editConfig(home, places)) report(`${existed ? 'Updated' : 'Wrote'} ${home.configFile}.`);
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
}
