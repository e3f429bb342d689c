import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Problem } from '../../base/check.js';
import { ownerCommand } from '../../base/config/owner-command.js';
import { readSettingsFile } from '../../base/config/settings-file.js';
import { writeSettingsFile } from '../../base/config/write-file.js';
import { BridgeError } from '../../base/errors.js';
import { type Home, isDefaultHome } from '../../base/home.js';
import { sha256 } from '../../base/text/sha256.js';
import type { LaunchLine } from '../launch-line.js';
import { userConfigFolder } from '../places.js';
import { askSystemd, requireUserManager } from './systemd.js';
import { formatUnit } from './unit.js';

/** `state` is systemd's word for it, such as active, inactive or failed. */
export type ServiceStatus = { unit: string; file: string; installed: boolean; state: string };

export type ServiceDefinition = { description: string; launch: LaunchLine };

const LOG_LINES = 100;

/** The command that manages each service. */
const COMMANDS: Record<string, string[]> = {
  tunnel: ['tunnel', 'service'],
  broker: ['gateway', 'service'],
  http: ['service'],
};

/** A systemd user service of one home. `name` is one word in lower case, such as `tunnel`. */
export class Service {
  readonly unit: string;
  readonly file: string;

  constructor(
    readonly home: Home,
    readonly name: string,
  ) {
    this.unit = `hermes-bridge-${name}${homeSuffix(home)}.service`;
    this.file = userConfigFolder('systemd/user', this.unit);
  }

  static installedFor(home: Home): Service[] {
    const folder = userConfigFolder('systemd/user');
    return (existsSync(folder) ? readdirSync(folder) : []).flatMap((unit) => {
      const service = new Service(home, /^hermes-bridge-([a-z]+)/.exec(unit)?.[1] ?? '');
      return service.unit === unit ? [service] : [];
    });
  }

  get installed(): boolean {
    return existsSync(this.file);
  }

  /** A warning for doctor, if the installed unit is one that version 0.1.0 wrote. */
  outdated(): Problem | undefined {
    const [text, command] = [readSettingsFile(this.file), COMMANDS[this.name]];
    if (!text || !command || /^OOMPolicy=/m.test(text)) return undefined;
    const detail = `${this.unit} lacks OOMPolicy=continue, so systemd stops it when one job runs out of memory.`;
    return { status: 'WARN', detail, fix: ownerCommand(this.home, ...command, 'install') };
  }

  /** Writes the unit and enables it for the next login. It does not start it. */
  async install(definition: ServiceDefinition): Promise<void> {
    const text = formatUnit({ ...definition, environmentFile: join(this.home.root, 'service.env') });
    await requireUserManager();
    writeSettingsFile(this.file, text);
    await askSystemd('systemctl', 'daemon-reload');
    await askSystemd('systemctl', 'enable', this.unit);
  }

  async control(action: 'start' | 'stop' | 'restart'): Promise<void> {
    if (!this.installed) {
      throw new BridgeError('not_configured', `${this.unit} is not installed.`, 'Run this command with `install`.');
    }
    await requireUserManager();
    await askSystemd('systemctl', action, this.unit);
  }

  async status(): Promise<ServiceStatus> {
    const { unit, file, installed } = this;
    if (!installed) return { unit, file, installed, state: 'inactive' };
    await requireUserManager();
    const state = await askSystemd('systemctl', 'show', '--property=ActiveState', '--value', unit);
    return { unit, file, installed, state: state.trim() };
  }

  async logs(): Promise<string> {
    await requireUserManager();
    return askSystemd('journalctl', `--unit=${this.unit}`, `--lines=${LOG_LINES}`, '--no-pager');
  }

  async uninstall(): Promise<void> {
    if (!this.installed) return;
    await requireUserManager();
    await askSystemd('systemctl', 'disable', '--now', this.unit);
    rmSync(this.file);
    await askSystemd('systemctl', 'daemon-reload');
  }
}

/** Keeps the services and tunnel profiles of two homes apart. */
export function homeSuffix(home: Home): string {
  if (isDefaultHome(home)) return '';
  return `-${sha256(home.root).slice(0, 8)}`;
}
