// The parts of the tunnel's set-up that need a person.

import { ownerCommand } from '../core/base/config/owner-command.js';
import { BridgeError } from '../core/base/errors.js';
import type { Home } from '../core/base/home.js';
import { Service } from '../core/os/service/service.js';
import { hasUserManager } from '../core/os/service/systemd.js';
import { requireTunnelClient } from '../owner/setup/tunnel/client.js';
import { ignoredVariables } from '../owner/setup/tunnel/environment.js';
import { KEY_VARIABLE, parseKey, readKey, readSavedKey, saveKey } from '../owner/setup/tunnel/key.js';
import { checkTunnelId, initTunnel } from '../owner/setup/tunnel/profile.js';
import { type TunnelStep, tunnelSteps } from '../owner/setup/tunnel/steps.js';
import { defineTunnelService, requireSoundTunnel, runTunnel, TUNNEL_SERVICE } from '../owner/setup/tunnel/tunnel.js';
import { formatTable } from './format.js';
import { printNotice, printWarning } from './output.js';
import { askSecret, askText, askYesNo, canAsk } from './prompts.js';

export function askKey(): Promise<string> {
  return askSecret('OpenAI runtime key');
}

/** The key from the environment or the saved file, else from the terminal for this run only. */
export async function obtainKey(home: Home): Promise<string> {
  requireTunnelClient();
  const key = readKey(home) ?? (canAsk() ? parseKey(await askKey()) : '');
  if (key) return key;
  const action = `Set ${KEY_VARIABLE}, or run: ${ownerCommand(home, 'tunnel', 'key', 'set')}`;
  throw new BridgeError('not_configured', 'The tunnel has no OpenAI runtime key.', action);
}

/** Runs the tunnel until it ends, and returns the exit code: 0 only if it was asked to stop. */
export async function attendTunnel(home: Home, key: string): Promise<number> {
  const ignored = ignoredVariables();
  if (ignored.length > 0) printWarning(`Not passed on to tunnel-client: ${ignored.join(', ')}.`);
  const { asked, how } = await runTunnel(home, key);
  if (asked) return 0;
  const ending = typeof how === 'number' ? `with code ${how}` : `by ${how}`;
  printNotice(
    `The tunnel is down: tunnel-client ended ${ending}. See its log above, or run: ${ownerCommand(home, 'doctor')}`,
  );
  // tunnel-client exits 0 even when it stopped because `serve` died, so 0 is a failure here too.
  return typeof how === 'number' && how !== 0 ? how : 1;
}

/** Walks the owner through the set-up steps that remain, as far as they can be done in this terminal. */
export async function guideTunnel(home: Home): Promise<void> {
  const steps = await tunnelSteps(home);
  const isOpen = (name: TunnelStep['name']): boolean => steps.some((step) => step.name === name && !step.done);
  if (isOpen('client') || !isOpen('running')) return;
  printNotice(formatSteps(steps));
  if (isOpen('key')) saveKey(home, await askKey());
  // Prefer the saved key, since the service will not see a key in this shell's environment.
  const key = readSavedKey(home) ?? (await obtainKey(home));
  if (isOpen('profile')) await initTunnel(home, await askText('Tunnel id', checkTunnelId), key);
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
