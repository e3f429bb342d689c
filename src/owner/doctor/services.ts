import type { Bridge } from '../../core/base/bridge/bridge.js';
import { type Check, check, type Finding } from '../../core/base/check.js';
import { findOnPath } from '../../core/os/search-path.js';
import { Service } from '../../core/os/service/service.js';
import { hasUserManager, NO_SYSTEMD_ADVICE } from '../../core/os/service/systemd.js';
import { readInstalled } from '../setup/installed.js';

/** Contacts systemd only if a service or the tunnel is installed. */
export async function serviceChecks({ home }: Bridge): Promise<Check[]> {
  const services = Service.installedFor(home);
  const isNeeded = services.length > 0 || readInstalled(home).tunnel !== undefined;
  if (!(isNeeded ? await hasUserManager() : findOnPath('systemctl'))) {
    const detail = 'No user manager is running, so nothing can run as a service. Local clients need none.';
    return [{ name: 'systemd', status: 'UNSUPPORTED', detail, fix: NO_SYSTEMD_ADVICE }];
  }
  const states = await Promise.all(services.map((service) => check('Service', () => serviceState(service))));
  const outdated = services.flatMap((service) => service.outdated() ?? []);
  return [...outdated.map((problem) => ({ name: 'Service', ...problem })), ...states];
}

async function serviceState(service: Service): Promise<Finding> {
  const { unit, state } = await service.status();
  const detail = `${unit} is ${state}`;
  if (state === 'active') return detail;
  if (state === 'inactive') return { status: 'WARN', detail: `${detail}.`, fix: `systemctl --user start ${unit}` };
  // Any other state is a failure: a unit that keeps crashing and restarting shows as `activating`.
  return { status: 'FAIL', detail: `${detail}.`, fix: `journalctl --user --unit=${unit}` };
}
