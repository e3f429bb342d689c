import { existsSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { SANDBOXES } from '../../../core/agents/drafts/files.js';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { ownerCommand } from '../../../core/base/config/owner-command.js';
import { BridgeError, toBridgeError } from '../../../core/base/errors.js';
import type { Home } from '../../../core/base/home.js';
import { holdsUserHome, realPath } from '../../../core/base/paths.js';
import { databaseFile } from '../../../core/base/store/database.js';
import { formatCount } from '../../../core/base/text/units.js';
import { pendingApproval } from '../../../core/jobs/approvals.js';
import { waitingDrafts } from '../../../core/jobs/fate.js';
import { liveJobs } from '../../../core/jobs/queries.js';
import { removeSandboxFolder } from '../../../core/os/sandbox/folder.js';
import { Service } from '../../../core/os/service/service.js';
import type { Target } from '../client.js';
import { CLIENTS, disconnectClient, knownTargets, registeredLaunch } from '../clients/connect.js';
import { unlinkCommand } from '../command-link.js';
import { type HermesEdit, readInstalled } from '../installed.js';
import { keyFile } from '../tunnel/key.js';
import { tunnelProfile } from '../tunnel/profile.js';
import { removeTunnel } from '../tunnel/tunnel.js';
import { undoHermesEdit } from './hermes-edits.js';

/** `apply` returns a note if it had to leave something. */
export type Removal = { summary: string; purgesHome?: true; apply(): Promise<string | undefined> };

/** What a purge deletes besides the config, the state and the tunnel's key. Anything else is the owner's. */
const OWN_ENTRIES = ['service.env', 'release-signers.json', 'backups', 'versions'];

/** What `uninstall` would do, in order. */
export async function planUninstall(bridge: Bridge, purge: boolean): Promise<Removal[]> {
  const { home } = bridge;
  const { tunnel, hermesEdits, link } = readInstalled(home);
  const clients = (await knownTargets(home)).filter((target) => mayBeConnected(home, target));
  return [
    ...clients.map((target) =>
      step(`Disconnect ${CLIENTS[target.client].title} in ${target.file}.`, () => disconnectClient(home, target)),
    ),
    ...Service.installedFor(home).map((service) => step(`Stop and remove ${service.unit}.`, () => service.uninstall())),
    ...(tunnel ? [step(`Remove ${tunnelProfile(home).file}.`, () => removeTunnel(home))] : []),
    ...hermesEdits.toReversed().map((edit) => planUndo(home, edit)),
    ...(link ? [step(`Remove ${link}.`, async () => unlinkCommand(home, link))] : []),
    ...(purge ? planPurge(bridge) : []),
  ];
}

/** A failed step does not stop the others, but the purge is skipped, so that a second try knows what is left. */
export async function applyRemovals(plan: Removal[]): Promise<{ ok: boolean; notes: string[] }> {
  const notes: string[] = [];
  let ok = true;
  for (const { summary, purgesHome, apply } of plan) {
    try {
      const note = purgesHome && !ok ? `Skipped: ${summary}` : await apply();
      if (note) notes.push(note);
    } catch (cause) {
      const { message, action } = toBridgeError(cause);
      notes.push(`Failed: ${summary} ${message} ${action}`);
      ok = false;
    }
  }
  return { ok, notes };
}

function step(summary: string, work: () => Promise<unknown>): Removal {
  return { summary, apply: () => work().then(() => undefined) };
}

/** Settings that cannot be read matter only where `connect` wrote an entry. */
function mayBeConnected(home: Home, target: Target): boolean {
  try {
    return registeredLaunch(home, target) !== undefined;
  } catch (error) {
    if (readInstalled(home).connections.some(({ file }) => file === target.file)) throw error;
    return false;
  }
}

function planUndo(home: Home, edit: HermesEdit): Removal {
  return {
    summary: `Take back ${edit.summary} in ${edit.file}. It counts once Hermes restarts.`,
    async apply() {
      if (undoHermesEdit(home, edit)) return undefined;
      return `${edit.summary}: left, since those settings in ${edit.file} have changed.`;
    },
  };
}

/** Purges only a real bridge home, so that a mistyped `--home` cannot delete someone's own `backups` folder. */
function planPurge(bridge: Bridge): Removal[] {
  const { home } = bridge;
  if (!existsSync(home.configFile) && !existsSync(databaseFile(home))) return [];
  if (holdsUserHome(realPath(home.root))) {
    const message = `${home.root} holds your own files too, so nothing in it is deleted.`;
    throw new BridgeError(
      'policy_denied',
      message,
      'Leave --purge out, and delete bridge-config.json and state by hand.',
    );
  }
  refuseWhileJobsRun(bridge);
  const own = [home.configFile, home.state, keyFile(home), ...OWN_ENTRIES.map((name) => join(home.root, name))];
  const paths = own.filter((path) => existsSync(path));
  const drafts = existsSync(databaseFile(home)) ? waitingDrafts(bridge).length : 0;
  const lost = drafts > 0 ? ` That loses ${formatCount(drafts, 'draft')} that you have yet to apply or discard.` : '';
  const summary = `Delete from ${home.root}: ${paths.map((path) => basename(path)).join(', ')}.${lost}`;
  return [{ summary, purgesHome: true, apply: () => purgeHome(bridge, paths) }];
}

function refuseWhileJobsRun(bridge: Bridge): void {
  if (!existsSync(databaseFile(bridge.home))) return;
  // A job whose approval request has expired still says `awaiting_approval`, and must not block the purge.
  if (liveJobs(bridge).every(({ id, state }) => state === 'awaiting_approval' && !pendingApproval(bridge, id))) return;
  const action = `Wait for them, or cancel them. See: ${ownerCommand(bridge.home, 'jobs', 'list')}`;
  throw new BridgeError('busy', 'Jobs are under way, and their records would be deleted.', action);
}

async function purgeHome(bridge: Bridge, paths: string[]): Promise<string | undefined> {
  const { root } = bridge.home;
  refuseWhileJobsRun(bridge);
  // A job may have left closed folders there, and paths too long for Node.
  for (const name of ['drafts', SANDBOXES]) await removeSandboxFolder(join(bridge.home.state, name));
  for (const path of paths) rmSync(path, { recursive: true, force: true });
  const left = readdirSync(root);
  if (left.length > 0) return `${root} stays, since it also holds ${left.slice(0, 5).join(', ')}.`;
  rmSync(root, { recursive: true });
  return undefined;
}
