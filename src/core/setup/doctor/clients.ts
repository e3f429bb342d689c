import type { Bridge } from '../../bridge.js';
import { type Check, check, type Finding } from '../../check.js';
import type { Home } from '../../config/home.js';
import { ownerCommand } from '../../config/owner-command.js';
import { shellQuote } from '../../text/terminal.js';
import { CLIENT_NAMES, type Target } from '../clients/client.js';
import { CLIENTS, connectClient, knownTargets, PROJECT_CONSENT, registeredLaunch } from '../clients/connect.js';
import { insideLinux } from '../clients/wsl.js';
import { launchLine } from '../launch.js';
import { fingerprint, readRecord } from '../record.js';
import { Service } from '../service/service.js';
import { tryLaunchLine } from './handshake.js';

const NOT_CONNECTED = 'Not connected';

export async function clientChecks({ home }: Bridge): Promise<Check[]> {
  const { connections, tunnel } = readRecord(home);
  const all = await Promise.all(
    (await knownTargets(home)).map(async (target) => {
      const found = await check(`${CLIENTS[target.client].title} client`, () => tryClient(home, target));
      // Settings that cannot be read are no fault of the bridge's, unless it was connected there.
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

  // A job, or a pull, may have rewritten a project's file, and what it names would run here with no sandbox.
  const recorded = readRecord(home).connections.find(({ file }) => file === target.file);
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
