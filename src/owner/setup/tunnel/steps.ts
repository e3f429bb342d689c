import { existsSync } from 'node:fs';
import { ownerCommand } from '../../../core/base/config/owner-command.js';
import type { Home } from '../../../core/base/home.js';
import { Service } from '../../../core/os/service/service.js';
import { hasUserManager } from '../../../core/os/service/systemd.js';
import { adviseInstalling, findTunnelClient, TUNNELS_PAGE } from './client.js';
import { keyStatus } from './key.js';
import { lastTunnelCall } from './last-call.js';
import { tunnelProfile } from './profile.js';
import { runningTunnel } from './running.js';
import { TUNNEL_SERVICE } from './tunnel.js';

export type TunnelStep = { name: 'client' | 'key' | 'profile' | 'running' | 'chatgpt'; done: boolean; how: string };

const KEYS_PAGE = 'https://platform.openai.com/settings/organization/api-keys';

/** The steps of setting up the tunnel, up to a first call from ChatGPT, each marked as done or not. */
export async function tunnelSteps(home: Home): Promise<TunnelStep[]> {
  // Ask systemd too, since a service that has only just started has not yet written its process file.
  const service = await new Service(home, TUNNEL_SERVICE).status().catch(() => undefined);
  const tunnel = (...words: string[]): string => ownerCommand(home, 'tunnel', ...words);
  return [
    {
      name: 'client',
      done: findTunnelClient() !== undefined,
      how: adviseInstalling(),
    },
    {
      name: 'key',
      done: keyStatus(home).saved,
      how: `Create a runtime key at ${KEYS_PAGE} with the permissions Tunnels Read and Use, and save it: ${tunnel('key', 'set')}`,
    },
    {
      name: 'profile',
      done: existsSync(tunnelProfile(home).file),
      how: `Create a tunnel at ${TUNNELS_PAGE} with your ChatGPT workspace's id, and name it here: ${tunnel('init', 'TUNNEL_ID', '--no-run')}`,
    },
    {
      name: 'running',
      done: runningTunnel(home) !== undefined || service?.state === 'active',
      how: (await hasUserManager())
        ? `Start it: ${tunnel('service', 'install')} && ${tunnel('service', 'start')}`
        : `Run it in a terminal, since there is no systemd here: ${tunnel('run')}`,
    },
    {
      name: 'chatgpt',
      done: lastTunnelCall(home) !== undefined,
      how: "In ChatGPT's settings, add a connector in developer mode, choose this tunnel, and ask for bridge_status.",
    },
  ];
}
