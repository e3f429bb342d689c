// What `doctor` and `tunnel status` ask the owner to mend in a tunnel that otherwise works.
import type { Problem } from '../../../core/base/check.js';
import { ownerCommand } from '../../../core/base/config/owner-command.js';
import { readSettingsFile } from '../../../core/base/config/settings-file.js';
import type { Home } from '../../../core/base/home.js';
import { Service } from '../../../core/os/service/service.js';
import { renewProfileCommand, tunnelProfile } from './profile.js';
import { type RunningClient, runningClients } from './running.js';
import { TUNNEL_SERVICE } from './tunnel.js';

export function tunnelWarnings(home: Home): Problem[] {
  return [...runningClients(home).flatMap((client) => clientWarning(home, client) ?? []), ...profileWarnings(home)];
}

/** The command that starts a tunnel that is not running. */
export function startCommand(home: Home): string {
  return ownerCommand(
    home,
    'tunnel',
    ...(new Service(home, TUNNEL_SERVICE).installed ? ['service', 'start'] : ['run']),
  );
}

function clientWarning(home: Home, { pid, attended, guarded }: RunningClient): Problem | undefined {
  if (attended && guarded) return undefined;
  const detail = guarded
    ? `tunnel-client (process ${pid}) is running without \`bridge tunnel run\`.`
    : `tunnel-client (process ${pid}) was started without this version's guards, so it may offer Codex on an open port.`;
  return { status: 'WARN', detail, fix: `kill ${pid}, then ${startCommand(home)}` };
}

function profileWarnings(home: Home): Problem[] {
  const profile = readSettingsFile(tunnelProfile(home).file);
  if (profile === undefined || profile.includes('--protocol')) return [];
  const detail =
    'The profile names no protocol, so it serves legacy MCP only. tunnel-client after 0.0.14 refuses such calls after ' +
    'a restart. Write it again, then restart the tunnel.';
  return [{ status: 'WARN', detail, fix: renewProfileCommand(home) }];
}
