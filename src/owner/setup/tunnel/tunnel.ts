// Checking the tunnel, running it and taking it away.
import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { ownerCommand } from '../../../core/base/config/owner-command.js';
import { BridgeError } from '../../../core/base/errors.js';
import type { Home } from '../../../core/base/home.js';
import { launchLine } from '../../../core/os/launch-line.js';
import { exclusively } from '../../../core/os/lock.js';
import { Service, type ServiceDefinition } from '../../../core/os/service/service.js';
import { tryLaunchLine } from '../handshake.js';
import { readInstalled, updateInstalled } from '../installed.js';
import {
  askTunnelClient,
  attendTunnelClient,
  type ClientEnd,
  type ClientReply,
  requireTunnelClient,
} from './client.js';
import { clientEnvironment, withAdminSocket } from './environment.js';
import { keyStatus } from './key.js';
import { requireProfile, tunnelLaunch, tunnelProfile } from './profile.js';
import { noteTunnelRunning, runningTunnel } from './running.js';

export const TUNNEL_SERVICE = 'tunnel';

/**
 * Has tunnel-client check its profile, and tries a handshake with `serve`, which tunnel-client never does. Neither
 * contacts OpenAI, so a revoked key passes.
 */
export async function examineTunnel(home: Home, key: string): Promise<ClientReply> {
  const { ok, output } = await askTunnelClient(['doctor', '--profile', requireProfile(home).name, '--explain'], key);
  const handshake = await tryLaunchLine({ ...tunnelLaunch(home), env: clientEnvironment('') }, {});
  const serves = typeof handshake === 'string';
  // Drop tunnel-client's advice to run it directly, which would skip the safeguards in environment.ts.
  const checks = output.replace(/^NEXT +tunnel-client run .*\n?/m, '').trimEnd();
  return { ok: ok && serves, output: `${checks}\n\nbridge serve: ${serves ? handshake : handshake.detail}` };
}

export async function requireSoundTunnel(home: Home, key: string): Promise<void> {
  const { ok, output } = await examineTunnel(home, key);
  if (ok) return;
  throw new BridgeError('unavailable', `The tunnel's checks failed: ${output}`, 'Mend that, and try again.');
}

/** Runs the tunnel until it ends. */
export async function runTunnel(home: Home, key: string): Promise<ClientEnd> {
  const running = runningTunnel(home);
  if (running) {
    const action = 'Stop that one first: two clients of one tunnel would each get some of the calls.';
    throw new BridgeError('conflict', `The tunnel is running already, as process ${running}.`, action);
  }
  return exclusively(home, 'tunnel', async () => {
    noteTunnelRunning(home);
    await requireSoundTunnel(home, key);
    const args = ['run', '--profile', tunnelProfile(home).name];
    return withAdminSocket(home, (socket) => attendTunnelClient(args, key, socket));
  });
}

export function defineTunnelService(home: Home): ServiceDefinition {
  requireTunnelClient();
  requireProfile(home);
  if (!keyStatus(home).saved) {
    const message = 'No key is saved, and a service cannot see one in your shell.';
    throw new BridgeError('not_configured', message, `Run: ${ownerCommand(home, 'tunnel', 'key', 'set')}`);
  }
  const launch = launchLine(home, 'tunnel', 'run');
  const profiles = process.env.TUNNEL_CLIENT_PROFILE_DIR;
  if (profiles) launch.env.TUNNEL_CLIENT_PROFILE_DIR = resolve(profiles);
  return { description: 'bridge: the tunnel to ChatGPT', launch };
}

/** Removes the service and the profile. The key stays. */
export async function removeTunnel(home: Home): Promise<void> {
  await new Service(home, TUNNEL_SERVICE).uninstall();
  if (readInstalled(home).tunnel) rmSync(tunnelProfile(home).file, { force: true });
  updateInstalled(home, () => ({ tunnel: undefined }));
}
