import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../../config/home.js';
import { ownerCommand } from '../../config/owner-command.js';
import { readSettingsFile } from '../../config/settings-file.js';
import { writeSettingsFile } from '../../config/write-file.js';
import { BridgeError } from '../../errors.js';
import { identify, isAlive, pidOf } from '../../process/identity.js';
import { exclusively } from '../../process/lock.js';
import { formatLaunchLine, type LaunchLine, launchLine } from '../launch.js';
import { userConfigFolder } from '../places.js';
import { readRecord, updateRecord } from '../record.js';
import { homeSuffix, Service, type ServiceDefinition } from '../service/service.js';
import { askTunnelClient, attendTunnelClient, type ClientReply, requireTunnelClient, TUNNELS_PAGE } from './client.js';
import { keyStatus } from './key.js';

export const TUNNEL_SERVICE = 'tunnel';

/** The tunnel may carry one call at a time, so a long wait would stall every chat. */
const MAX_WAIT_SECONDS = 10;

export type TunnelProfile = { name: string; file: string };

export function tunnelProfile(home: Home): TunnelProfile {
  const name = `hermes-bridge${homeSuffix(home)}`;
  const folder = process.env.TUNNEL_CLIENT_PROFILE_DIR || userConfigFolder('tunnel-client');
  return { name, file: join(folder, `${name}.yaml`) };
}

export function tunnelLaunch(home: Home): LaunchLine {
  return launchLine(home, 'serve', '--tunnel', '--max-wait', String(MAX_WAIT_SECONDS));
}

export function checkTunnelId(id: string): void {
  if (/^tunnel_[\w-]{1,128}$/.test(id)) return;
  const message = 'A tunnel id is tunnel_ followed by letters and digits.';
  throw new BridgeError('invalid_argument', message, `Copy it from ${TUNNELS_PAGE}.`);
}

/** Has tunnel-client write its profile. */
export async function initTunnel(home: Home, id: string, key: string, force: boolean): Promise<TunnelProfile> {
  checkTunnelId(id);
  const profile = tunnelProfile(home);
  if (existsSync(profile.file) && !force) {
    throw new BridgeError('conflict', `${profile.file} exists already.`, 'Add --force to replace it.');
  }
  const launch = tunnelLaunch(home);
  const args = [
    'init',
    '--sample',
    'sample_mcp_stdio_local',
    '--profile',
    profile.name,
    '--tunnel-id',
    id,
    // tunnel-client splits the command as a shell would.
    '--mcp-command',
    formatLaunchLine(launch),
    ...(force ? ['--force'] : []),
  ];
  const { ok, output } = await askTunnelClient(args, key);
  if (!ok) throw new BridgeError('agent_error', `tunnel-client init failed: ${output}`, 'Mend that, and try again.');
  updateRecord(home, () => ({ tunnel: { id, launch } }));
  return profile;
}

/** tunnel-client's own opinion of the profile. It does not ask OpenAI, so a revoked key passes. */
export function examineTunnel(home: Home, key: string): Promise<ClientReply> {
  return askTunnelClient(['doctor', '--profile', requireProfile(home).name, '--explain'], key);
}

export async function requireSoundTunnel(home: Home, key: string): Promise<void> {
  const { ok, output } = await examineTunnel(home, key);
  if (ok) return;
  throw new BridgeError('unavailable', `tunnel-client's checks failed: ${output}`, 'Mend that, and try again.');
}

/** Runs the tunnel until it ends, and returns its exit code. */
export async function runTunnel(home: Home, key: string): Promise<number> {
  const running = runningTunnel(home);
  if (running) {
    const action = 'Stop that one first: two clients of one tunnel would each get some of the calls.';
    throw new BridgeError('conflict', `The tunnel is running already, as process ${running}.`, action);
  }
  return exclusively(home, 'tunnel', async () => {
    writeSettingsFile(processFile(home), String(identify(process.pid)));
    await requireSoundTunnel(home, key);
    return attendTunnelClient(['run', '--profile', tunnelProfile(home).name], key);
  });
}

/** The pid of `bridge tunnel run`. */
export function runningTunnel(home: Home): number | undefined {
  const id = readSettingsFile(processFile(home));
  return id && isAlive(id) ? pidOf(id) : undefined;
}

export function defineTunnelService(home: Home): ServiceDefinition {
  requireTunnelClient();
  requireProfile(home);
  if (!keyStatus(home).saved) {
    const message = 'No key is saved, and a service cannot see one in your shell.';
    throw new BridgeError('not_configured', message, `Run: ${ownerCommand(home, 'tunnel', 'key', 'set')}`);
  }
  const launch = launchLine(home, 'tunnel', 'run');
  for (const name of ['TUNNEL_CLIENT_PROFILE_DIR', 'HEALTH_LISTEN_ADDR']) {
    if (process.env[name]) launch.env[name] = process.env[name];
  }
  return { description: 'bridge: the tunnel to ChatGPT', launch };
}

/** Removes the service and the profile. The key stays. */
export async function removeTunnel(home: Home): Promise<void> {
  await new Service(home, TUNNEL_SERVICE).uninstall();
  if (readRecord(home).tunnel) rmSync(tunnelProfile(home).file, { force: true });
  updateRecord(home, () => ({ tunnel: undefined }));
}

export function requireProfile(home: Home): TunnelProfile {
  const profile = tunnelProfile(home);
  if (existsSync(profile.file)) return profile;
  const action = `Run: ${ownerCommand(home, 'tunnel', 'init', 'TUNNEL_ID')}`;
  throw new BridgeError('not_configured', 'The tunnel is not set up.', action);
}

function processFile(home: Home): string {
  return join(home.state, 'tunnel-process');
}
