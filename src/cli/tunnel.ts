// The parts of the tunnel's set-up that need a person.
import type { Home } from '../core/config/home.js';
import { ownerCommand } from '../core/config/owner-command.js';
import { BridgeError } from '../core/errors.js';
import { Service } from '../core/setup/service/service.js';
import { hasUserManager } from '../core/setup/service/systemd.js';
import { requireTunnelClient } from '../core/setup/tunnel/client.js';
import { KEY_VARIABLE, readKey, readSavedKey, saveKey } from '../core/setup/tunnel/key.js';
import { type TunnelStep, tunnelSteps } from '../core/setup/tunnel/steps.js';
import {
  checkTunnelId,
  defineTunnelService,
  initTunnel,
  requireSoundTunnel,
  TUNNEL_SERVICE,
} from '../core/setup/tunnel/tunnel.js';
import { formatTable } from './format.js';
import { printNotice } from './output.js';
import { askSecret, askText, askYesNo, canAsk } from './prompts.js';

export function askKey(): Promise<string> {
  return askSecret('OpenAI runtime key');
}

/** The key from the environment or the saved file, else from the terminal for this run only. */
export async function obtainKey(home: Home): Promise<string> {
  requireTunnelClient();
  const key = readKey(home) ?? (canAsk() ? (await askKey()).trim() : '');
  if (key) return key;
  const action = `Set ${KEY_VARIABLE}, or run: ${ownerCommand(home, 'tunnel', 'key', 'set')}`;
  throw new BridgeError('not_configured', 'The tunnel has no OpenAI runtime key.', action);
}

/** Takes the steps that are still open, as far as they can be taken from here. */
export async function guideTunnel(home: Home): Promise<void> {
  const steps = await tunnelSteps(home);
  const isOpen = (name: TunnelStep['name']): boolean => steps.some((step) => step.name === name && !step.done);
  if (isOpen('client') || !isOpen('running')) return;
  printNotice(formatSteps(steps));
  if (isOpen('key')) saveKey(home, await askKey());
  // The service will see only the saved one.
  const key = readSavedKey(home) ?? (await obtainKey(home));
  if (isOpen('profile')) await initTunnel(home, await askText('Tunnel id', checkTunnelId), key, false);
  await requireSoundTunnel(home, key);
  if ((await hasUserManager()) && (await askYesNo('Run the tunnel as a service, now and at each login?', true))) {
    const service = new Service(home, TUNNEL_SERVICE);
    await service.install(defineTunnelService(home));
    await service.control('start');
  }
}

export function formatSteps(steps: TunnelStep[]): string {
  return formatTable(steps.map(({ done, how }) => [done ? 'DONE' : 'TO DO', how]));
}
