// The status of Hermes's daemon, which Hermes calls its gateway. Its files still say "running" after a kill, so we look
// up the process itself.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { HermesClient } from '../../../core/agents/hermes/client.js';
import { apiSetting, connectionTo, isMultiplexing } from '../../../core/agents/hermes/settings.js';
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

export function daemonStatus(operator: Operator, profile: Profile): Fields<typeof daemonStatusFields> {
  const { pid, id, state } = findDaemon(sharedDaemonFolder(operator, profile) ?? profile.folder);
  const platforms = dig(state, 'platforms');
  const names = new Set([...ADAPTERS, ...Object.keys(isObject(platforms) ? platforms : {})]);
  const isConnected = (name: string): boolean => id !== null && digString(platforms, name, 'state') === 'connected';
  return {
    gateway_pid: pid,
    gateway_running: id !== null,
    ticker_heartbeat_mtime: heartbeatOf(profile),
    adapters: [...names].map((name) => ({ name, connected: isConnected(name) })),
  };
}

export function findDaemon(folder: string): Daemon {
  const read = (name: string): unknown => parseJson(readSettingsFile(join(folder, name)) ?? '');
  const [pidFile, state] = [read('gateway.pid'), read('gateway_state.json')];
  // Hermes's commands remove a dead daemon's pid file but leave its state file, so fall back on the latter.
  const claim = isObject(pidFile) || digString(state, 'gateway_state') !== 'running' ? pidFile : state;
  const pid = digNumber(claim, 'pid') ?? null;
  const found = pid === null ? undefined : inspectProcess(pid);
  const running = found && !found.zombie && found.startTicks === digNumber(claim, 'start_time');
  return { pid, id: running ? found.id : null, state: digNumber(state, 'pid') === pid ? state : undefined };
}

/** The default profile's folder, if its daemon serves this profile too. */
export function sharedDaemonFolder({ root }: Operator, { name }: Profile): string | undefined {
  if (name === 'default') return undefined;
  return isMultiplexing({ env: join(root, '.env'), config: join(root, 'config.yaml') }) ? root : undefined;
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
