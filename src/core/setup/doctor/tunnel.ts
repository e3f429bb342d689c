import type { Bridge } from '../../bridge.js';
import { type Check, check, type Finding } from '../../check.js';
import type { Home } from '../../config/home.js';
import { ownerCommand } from '../../config/owner-command.js';
import { formatTime } from '../../text/units.js';
import { readRecord } from '../record.js';
import { requireTunnelClient } from '../tunnel/client.js';
import { readKey } from '../tunnel/key.js';
import { lastTunnelCall } from '../tunnel/last-call.js';
import { renewProfileCommand, requireProfile } from '../tunnel/profile.js';
import { runningTunnel } from '../tunnel/running.js';
import { startCommand, tunnelWarnings } from '../tunnel/warnings.js';
import { tryLaunchLine } from './handshake.js';

/** It asks nothing of OpenAI. `bridge tunnel status` runs tunnel-client's own checks. */
export async function tunnelChecks({ home }: Bridge): Promise<Check[]> {
  const { tunnel } = readRecord(home);
  if (!tunnel) return [];
  const checks = await Promise.all([
    check('Tunnel', () => tunnelState(home)),
    check('Tunnel command', () => tryLaunchLine(tunnel.launch, { fix: renewProfileCommand(home) })),
  ]);
  return [...checks, ...tunnelWarnings(home).map((problem) => ({ name: 'Tunnel', ...problem }))];
}

function tunnelState(home: Home): Finding {
  requireTunnelClient();
  requireProfile(home);
  const lastCall = lastTunnelCall(home);
  const served = lastCall ? `It last served a call at ${formatTime(lastCall)}.` : 'It has never served a call.';
  if (runningTunnel(home)) {
    const fix = "Add the connector in ChatGPT's settings, and ask it for bridge_status.";
    return lastCall ? `Running. ${served}` : { status: 'WARN', detail: `Running. ${served}`, fix };
  }
  if (!readKey(home)) {
    return { status: 'WARN', detail: `No key is saved. ${served}`, fix: ownerCommand(home, 'tunnel', 'key', 'set') };
  }
  return { status: 'WARN', detail: `Not running. ${served}`, fix: startCommand(home) };
}
