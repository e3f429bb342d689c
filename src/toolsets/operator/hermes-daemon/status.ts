// The status of Hermes's daemon, which Hermes calls its gateway. Its files still say "running" after a kill, so we look
// up the process itself.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { HermesClient } from '../../../core/agents/hermes/client.js';
import { apiSetting, connectionTo, multiplexSetting } from '../../../core/agents/hermes/settings.js';
import { readSettingsFile } from '../../../core/base/config/settings-file.js';
import { dig, digNumber, digString, isObject, parseJson } from '../../../core/base/text/json.js';
import { inspectProcess, type ProcessId } from '../../../core/os/identity.js';
import { boolean, type Fields, numberOrNull, objects } from '../../declare/results.js';
import type { Operator } from '../operator.js';
import type { Profile } from '../profiles.js';

/** `pid` is what the files say. `id` is set only while that very process runs. */
export type Daemon = { pid: number | null; id: ProcessId | null; state: unknown };

export const daemonStatusFields = {
  gateway_pid: numberOrNull,
  gateway_running: boolean,
  ticker_heartbeat_mtime: numberOrNull,
  adapters: objects,
};

const ADAPTERS = ['telegram', 'discord', 'slack', 'signal', 'whatsapp', 'api_server'];
const SHARED_LISTENERS = ['api_server', 'webhook'];
const STATE_FILE = 'gateway_state.json';

export function daemonStatus(operator: Operator, profile: Profile): Fields<typeof daemonStatusFields> {
  const { pid, id, state } = servingDaemon(operator, profile);
  const platforms = platformsOf(state, sharedDaemonFolder(operator, profile) ? profile.name : undefined);
  const names = new Set([...ADAPTERS, ...Object.keys(platforms)]);
  const isConnected = (name: string): boolean => id !== null && digString(platforms, name, 'state') === 'connected';
  return {
    gateway_pid: pid,
    gateway_running: id !== null,
    ticker_heartbeat_mtime: heartbeatOf(profile),
    adapters: [...names].map((name) => ({ name, connected: isConnected(name) })),
  };
}

/** A daemon lists the adapters of a `guest` profile as `<profile>:<adapter>`, and lets it use its own listeners. */
function platformsOf(state: unknown, guest: string | undefined): Record<string, unknown> {
  const platforms = dig(state, 'platforms');
  const entries = Object.entries(isObject(platforms) ? platforms : {});
  // Hermes 0.19 lists every profile's adapters under their plain names.
  if (guest === undefined || !isLaterHermes(state))
    return Object.fromEntries(entries.filter(([key]) => !key.includes(':')));
  const own = entries.filter(([key]) => key.startsWith(`${guest}:`) || SHARED_LISTENERS.includes(key));
  return Object.fromEntries(own.map(([key, value]) => [key.replace(`${guest}:`, ''), value]));
}

export function servingDaemon(operator: Operator, profile: Profile): Daemon {
  return findDaemon(sharedDaemonFolder(operator, profile) ?? profile.folder);
}

export function findDaemon(folder: string): Daemon {
  const [pidFile, state] = [readRecord(folder, 'gateway.pid'), readRecord(folder, STATE_FILE)];
  // Hermes's commands remove a dead daemon's pid file but leave its state file, so fall back on the latter.
  const claim = isObject(pidFile) || digString(state, 'gateway_state') !== 'running' ? pidFile : state;
  const pid = digNumber(claim, 'pid') ?? null;
  const found = pid === null ? undefined : inspectProcess(pid);
  const running = found && !found.zombie && found.startTicks === digNumber(claim, 'start_time');
  return { pid, id: running ? found.id : null, state: digNumber(state, 'pid') === pid ? state : undefined };
}

/** The default profile's folder, if its daemon serves this profile too, or did when it last ran. */
export function sharedDaemonFolder({ root }: Operator, { name, folder }: Profile): string | undefined {
  if (name === 'default' || findDaemon(folder).id) return undefined;
  const setting = multiplexSetting({ env: join(root, '.env'), config: join(root, 'config.yaml') });
  // Later versions decide as they start if nothing is set, and record whom they serve. 0.19 never clears that list.
  const state = readRecord(root, STATE_FILE);
  const served = isLaterHermes(state) ? dig(state, 'served_profiles') : undefined;
  const goesByRecord = Array.isArray(served) && (setting === undefined || findDaemon(root).id);
  return (goesByRecord ? served.includes(name) : setting) ? root : undefined;
}

/** The state file of 0.19 names no version. */
function isLaterHermes(state: unknown): boolean {
  return dig(state, 'code_version') !== undefined;
}

function readRecord(folder: string, name: string): unknown {
  return parseJson(readSettingsFile(join(folder, name)) ?? '');
}

/** When the scheduler last looked for due jobs, in Unix seconds. */
export function heartbeatOf({ folder }: Profile): number | null {
  const stats = statSync(join(folder, 'cron/ticker_heartbeat'), { throwIfNoEntry: false });
  return stats ? stats.mtimeMs / 1000 : null;
}

export function hasApi({ files }: Profile): boolean {
  return Boolean(apiSetting(files, 'key'));
}

/** The API of this profile's own daemon, if it answers. Checks the pid: a cloned profile shares its port and key. */
export async function ownApi(profile: Profile): Promise<HermesClient | undefined> {
  const { id, pid } = findDaemon(profile.folder);
  if (id === null || !hasApi(profile)) return undefined;
  const client = new HermesClient(connectionTo({ apiUrl: null, files: profile.files }));
  const health = await client.get('/health/detailed').catch(() => undefined);
  return health?.pid === pid ? client : undefined;
}
