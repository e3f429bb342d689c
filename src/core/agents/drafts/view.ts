// What a job sees: its copy, the owner's toolchains and shares, the agent, and a private home.
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { BridgeError } from '../../base/errors.js';
import { type Home, stateFolder } from '../../base/home.js';
import { holdsUserHome, isWithin, realPath } from '../../base/paths.js';
import type { AgentLaunch } from '../../jobs/launch.js';
import { BARE_PATH, type Environment, inheritedEnvironment } from '../../os/environment.js';
import { carryPackages } from '../../os/sandbox/packages.js';
import { endSandbox } from '../../os/sandbox/processes.js';
import { homeFolder, type Sandbox, shareOf } from '../../os/sandbox/sandbox.js';
import { carrySettings } from '../../os/sandbox/settings.js';
import { canOverlay, checkShare } from '../../os/sandbox/shares.js';
import { findToolchains } from '../../os/sandbox/toolchains.js';
import { openCopy } from '../../workspace/drafts/copy.js';
import type { Copy } from '../../workspace/drafts/layout.js';
import type { Protection } from '../../workspace/protection.js';
import { resolveWorkspace } from '../../workspace/workspace.js';
import type { DraftRunner } from '../draft-agent.js';
import { ATTACHMENTS_TARGET } from '../draft-attachments.js';
import { prepareTurn } from '../draft-home.js';
import { attachmentsFolder } from './files.js';
import type { DraftJob } from './job.js';
import { portsOf, RELAY } from './services.js';
import { secretsInAgentShares, secretsOnPath } from './strays.js';

/** Refuses what no sandbox may show. It runs at submission, and again at the start, since links can change. */
export function checkView(workspace: string, sharedPaths: string[], protection: Protection): void {
  if (resolveWorkspace(workspace) !== workspace) {
    throw new BridgeError('conflict', `${workspace} is gone, or has become a link.`, 'Start a new job.');
  }
  if (holdsUserHome(workspace)) {
    const message = `A sandboxed job cannot work in ${workspace}, which holds the owner's whole home.`;
    throw new BridgeError('policy_denied', message, "Name a project's folder.");
  }
  for (const path of sharedPaths) checkSharedPath(path, protection);
}

export function checkSharedPath(path: string, protection: Protection): void {
  checkShare(path, homedir());
  if (!protection.paths.some((secret) => isWithin(secret, realPath(path)))) return;
  const message = `${path} cannot be shared with a job: it lies in a protected place, where secrets are kept.`;
  throw new BridgeError('policy_denied', message, 'Share a copy of what the job needs, and stop sharing this.');
}

/** Makes the copy, or finds the one of the draft's earlier jobs, and sets up the private home. */
export async function prepareLaunch(home: Home, job: DraftJob, runner: DraftRunner): Promise<AgentLaunch> {
  const { workspace, spec } = job;
  const { plan, protection, support, caps } = spec;
  checkView(workspace, spec.sharedPaths, protection);
  const place = { folder: spec.sandboxFolder, home: homedir() };
  // An earlier job whose outcome is unknown may still run, and could swap a folder for a link while the home is written.
  if (spec.follows !== null && !(await endSandbox(place))) {
    throw new BridgeError('busy', 'Processes of the job before could not be ended.', 'Send this again later.');
  }
  const shared = spec.sharedPaths.map((path) => realPath(path));
  const { copy, storeBase } = await openCopy(home, job.sessionId, {
    ...{ workspace, protection, shared },
    canOverlay: (folder) => support.overlays && canOverlay(folder, stateFolder(home)),
  });
  if (spec.follows === null) await carryPackages(place, { workspace, hidden: protection.paths });
  const toolchains = findToolchains({ workspace, hidden: protection.paths, programs: [plan.program] });
  const own = { ...toolchains.variables, ...readVariables(spec.sharedVariables) };
  const { launch, shares } = prepareTurn(runner, plan, homeFolder(place), {
    ...{ home: place.home, workspace, session: spec.session },
    path: own.PATH ?? BARE_PATH,
    relay: `http://127.0.0.1:${RELAY.port}`,
  });
  const atOwnPath = [...plan.installation, ...spec.sharedPaths].filter((path) => isMissingFrom(copy, path));
  const secrets = [
    ...copy.hidden,
    ...secretsOnPath(toolchains, protection),
    ...secretsInAgentShares(shares, protection),
  ];
  // It is there even when it is empty, since an agent that is told of a missing folder may refuse to start.
  const attachments = attachmentsFolder(place.folder);
  mkdirSync(attachments, { recursive: true, mode: 0o700 });
  const inside: Sandbox = {
    ...{ ...place, cwd: workspace, caps, support, ports: portsOf(job) },
    mounts: [
      ...copy.mounts,
      ...toolchains.mounts,
      shareOf(attachments, ATTACHMENTS_TARGET),
      ...atOwnPath.map((path) => shareOf(path)),
      ...shares.map(({ source, inHome }) => shareOf(source, join(place.home, inHome))),
    ],
    hidden: [...toolchains.hidden, ...secrets.filter((path) => !shared.includes(path))],
    variables: { ...(await carrySettings(place, workspace)), ...own },
  };
  // Only a sandbox that no job has written to is trusted to keep still while the merge base is read.
  const meanwhile = spec.follows === null ? storeBase : undefined;
  if (!meanwhile) await storeBase();
  return { workFolder: workspace, access: { sandbox: 'bridge', inside, meanwhile }, command: () => launch };
}

/** Of the workspace's own files, a job needs a share only for those that protection keeps from it. */
function isMissingFrom({ workspace, leftOut }: Copy, path: string): boolean {
  return !isWithin(workspace, path) || leftOut.some((out) => isWithin(join(workspace, out), path));
}

/** A name that the bridge's environment lacks is left unset. */
function readVariables(entries: string[]): Environment {
  const inherited = inheritedEnvironment();
  return Object.fromEntries(
    entries.flatMap((entry) => {
      const [name = '', value = inherited[name]] = entry.split(/=(.*)/s);
      return value === undefined ? [] : [[name, value]];
    }),
  );
}
