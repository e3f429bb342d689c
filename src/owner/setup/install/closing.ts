// How `install` ends: with the doctor's findings, and with what only the owner can do.
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { noneFailed } from '../../../core/base/check.js';
import { type DoctorReport, runDoctor } from '../../doctor/doctor.js';
import { CLIENTS } from '../clients/connect.js';
import { workingCommand } from '../command-link.js';
import { readInstalled } from '../installed.js';
import type { Choices } from './install.js';
import { pageSteps } from './page.js';

export type Closing = { doctor: DoctorReport; next: string[] };

/** `install` does not start Hermes, so one that has yet to be started is a next step and no failure. */
export async function closeInstall(bridge: Bridge, { clients, page, topic }: Choices): Promise<Closing> {
  const found = await runDoctor(bridge);
  const checks = found.checks.map((check) => (check.awaits_start ? { ...check, status: 'WARN' as const } : check));
  const doctor = { ...found, ok: noneFailed(checks), checks };

  const command = (...words: string[]): string => workingCommand(bridge.home, ...words);
  const { connections, tunnel } = readInstalled(bridge.home);
  const titles = clients.map(({ client }) => CLIENTS[client].title);
  const firstTool = bridge.config.toolsets.includes('jobs') ? 'job_options' : 'bridge_status';
  const next = [
    ...checks.filter((check) => check.awaits_start).map(({ name, fix }) => `Start ${name}: ${fix}`),
    !doctor.ok && `Mend what failed above, then check again: ${command('doctor')}`,
    titles.length > 0 && `Restart ${new Intl.ListFormat('en').format(titles)}, and ask there for ${firstTool}.`,
    connections.length === 0 && !tunnel && `Connect a client, such as ChatGPT: ${command('connect')}`,
    ...(page ? pageSteps(bridge, page, checks) : []),
    topic !== undefined && `Subscribe to the topic in the ntfy app, then try it: ${command('notify', 'test')}`,
  ];
  return { doctor, next: next.filter((step) => step !== false) };
}
