import type { Bridge } from '../../core/base/bridge/bridge.js';
import { type Check, check, type Finding } from '../../core/base/check.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import type { Home } from '../../core/base/home.js';
import { shellQuote } from '../../core/base/text/terminal.js';
import { launchLine } from '../../core/os/launch-line.js';
import { Service } from '../../core/os/service/service.js';
import { insideLinux } from '../../core/os/wsl.js';
import { CLIENT_NAMES, type Target } from '../setup/client.js';
import { CLIENTS, connectClient, knownTargets, PROJECT_CONSENT, registeredLaunch } from '../setup/clients/connect.js';
import { tryLaunchLine } from '../setup/handshake.js';
import { fingerprint, readInstalled } from '../setup/installed.js';

const NOT_CONNECTED = 'Not connected';

export async function clientChecks({ home }: Bridge): Promise<Check[]> {
  const { connections, tunnel } = readInstalled(home);
  const all = await Promise.all(
    (await knownTargets(home)).map(async (target) => {
      const found = await check(`${CLIENTS[target.client].title} client`, () => tryClient(home, target));
      // A client's unreadable settings are only a warning, unless the bridge was connected to that client.
      const isOurs = connections.some(({ file }) => file === target.file);
      return !isOurs && found.status === 'FAIL' && !found.repair ? { ...found, status: 'WARN' as const } : found;
    }),
  );
  const checks = all.filter(({ detail }) => detail !== NOT_CONNECTED);
  if (checks.length > 0 || tunnel || Service.installedFor(home).length > 0) return checks;

  const own = await check('Clients', () => tryLaunchLine(launchLine(home, 'serve'), { fix: 'Mend the faults above.' }));
  if (own.status !== 'PASS') return [own];
  const fix = `${ownerCommand(home, 'connect', 'CLIENT')}, with one of ${CLIENT_NAMES.join(', ')} or chatgpt`;
  return [{ name: 'Clients', status: 'WARN', detail: `None is connected. With our own line: ${own.detail}.`, fix }];
}

async function tryClient(home: Home, target: Target): Promise<Finding> {
  const launch = registeredLaunch(home, target);
  if (!launch) return NOT_CONNECTED;
  const connect = ownerCommand(home, 'connect', target.client, ...(target.project ? ['--project'] : []));
  const fix = target.project ? `cd ${shellQuote(target.project)} && ${connect}` : connect;

  // A job or a `git pull` may have rewritten a project's entry, and trying it would run that command unsandboxed.
  const recorded = readInstalled(home).connections.find(({ file }) => file === target.file);
  if (target.project && recorded?.launch !== fingerprint(launch)) {
    const detail = `The entry in ${target.file} has changed since it was written, so it was not run.`;
    return { status: 'WARN', detail, fix: `Read it, then: ${fix}` };
  }
  const apply = async (): Promise<void> => void (await connectClient(home, target));
  const repair = { summary: `Renew the entry in ${target.file}.`, apply };
  const found = await tryLaunchLine(insideLinux(launch), { fix, repair });
  if (!target.project || typeof found !== 'string') return found;
  return `${found}. The client itself was not asked. ${PROJECT_CONSENT[target.client]}`;
}
