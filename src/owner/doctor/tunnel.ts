import type { Bridge } from '../../core/base/bridge/bridge.js';
import { type Check, check, type Finding } from '../../core/base/check.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import type { Home } from '../../core/base/home.js';
import { formatTime } from '../../core/base/text/units.js';
import { tryLaunchLine } from '../setup/handshake.js';
import { readInstalled } from '../setup/installed.js';
import { requireTunnelClient } from '../setup/tunnel/client.js';
import { readKey } from '../setup/tunnel/key.js';
import { lastTunnelCall } from '../setup/tunnel/last-call.js';
import { renewProfileCommand, requireProfile } from '../setup/tunnel/profile.js';
import { runningTunnel } from '../setup/tunnel/running.js';
import { startCommand, tunnelWarnings } from '../setup/tunnel/warnings.js';

/** These checks never contact OpenAI. `bridge tunnel status` runs tunnel-client's own checks. */
export async function tunnelChecks({ home }: Bridge): Promise<Check[]> {
  const { tunnel } = readInstalled(home);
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
