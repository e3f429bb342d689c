// The file that tells tunnel-client which tunnel to join and how to start the bridge.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ownerCommand } from '../../../core/base/config/owner-command.js';
import { BridgeError } from '../../../core/base/errors.js';
import type { Home } from '../../../core/base/home.js';
import { formatLaunchLine, type LaunchLine, launchLine } from '../../../core/os/launch-line.js';
import { userConfigFolder } from '../../../core/os/places.js';
import { homeSuffix } from '../../../core/os/service/service.js';
import { readInstalled, updateInstalled } from '../installed.js';
import { askTunnelClient, TUNNELS_PAGE } from './client.js';

/** The tunnel may carry one call at a time, so a long wait would stall every chat. */
const MAX_WAIT_SECONDS = 10;

export type TunnelProfile = { name: string; file: string };

export type ProfileOptions = { force?: boolean; protocol?: 'auto' | 'legacy' };

export function tunnelProfile(home: Home): TunnelProfile {
  const name = `hermes-bridge${homeSuffix(home)}`;
  const folder = process.env.TUNNEL_CLIENT_PROFILE_DIR || userConfigFolder('tunnel-client');
  return { name, file: join(folder, `${name}.yaml`) };
}

export function requireProfile(home: Home): TunnelProfile {
  const profile = tunnelProfile(home);
  if (existsSync(profile.file)) return profile;
  const action = `Run: ${ownerCommand(home, 'tunnel', 'init', 'TUNNEL_ID')}`;
  throw new BridgeError('not_configured', 'The tunnel is not set up.', action);
}

/** Defaults to `auto`: once restarted, tunnel-client past 0.0.14 refuses legacy calls until a chat reinitializes. */
export function tunnelLaunch(home: Home, protocol: ProfileOptions['protocol'] = 'auto'): LaunchLine {
  return launchLine(home, 'serve', '--tunnel', '--max-wait', String(MAX_WAIT_SECONDS), '--protocol', protocol);
}

export function checkTunnelId(id: string): void {
  if (/^tunnel_[\w-]{1,128}$/.test(id)) return;
  const message = 'A tunnel id is tunnel_ followed by letters and digits.';
  throw new BridgeError('invalid_argument', message, `Copy it from ${TUNNELS_PAGE}.`);
}

/** Has tunnel-client write its profile. */
export async function initTunnel(
  home: Home,
  id: string,
  key: string,
  { force, protocol }: ProfileOptions = {},
): Promise<TunnelProfile> {
  checkTunnelId(id);
  const profile = tunnelProfile(home);
  if (existsSync(profile.file) && !force) {
    throw new BridgeError('conflict', `${profile.file} exists already.`, 'Add --force to replace it.');
  }
  const launch = tunnelLaunch(home, protocol);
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
  updateInstalled(home, () => ({ tunnel: { id, launch } }));
  return profile;
}

/** The command that writes the profile again, keeping the owner's choice of protocol. */
export function renewProfileCommand(home: Home): string {
  const { tunnel } = readInstalled(home);
  const protocol = tunnel?.launch.args.includes('legacy') ? ['--protocol', 'legacy'] : [];
  return ownerCommand(home, 'tunnel', 'init', tunnel?.id ?? 'TUNNEL_ID', '--force', '--no-run', ...protocol);
}
