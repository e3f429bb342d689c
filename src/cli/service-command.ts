import { Args } from '@oclif/core';
import type { Bridge } from '../core/base/bridge/bridge.js';
import { ownerCommand } from '../core/base/config/owner-command.js';
import { Service, type ServiceDefinition, type ServiceStatus } from '../core/os/service/service.js';
import { BridgeCommand } from './command.js';

const ACTIONS = ['install', 'start', 'stop', 'restart', 'status', 'logs', 'uninstall'] as const;

export type ServiceResult = ServiceStatus & { logs?: string };

/** `… service install|start|stop|restart|status|logs|uninstall`. A subclass names the service and says what it runs. */
export abstract class ServiceCommand extends BridgeCommand {
  static override description =
    'It is a systemd user service. `install` enables it for the next login, and `start` starts it now. ' +
    'Stopping it spares running jobs. `status` exits 1 unless it is active.';

  static override args = {
    action: Args.option({ options: ACTIONS })({ required: true, ignoreStdin: true, description: 'What to do.' }),
  };

  /** One word in lower case. */
  protected abstract readonly serviceName: string;

  /** Only `install` calls this, so it may throw if the feature is not set up. `flags` includes the subclass's. */
  protected abstract define(
    bridge: Bridge,
    flags: Record<string, unknown>,
  ): ServiceDefinition | Promise<ServiceDefinition>;

  async run(): Promise<ServiceResult> {
    // Passing the class to `open` would not work: oclif does not see the arguments that a subclass inherits.
    const { flags: own, baseFlags, enableJsonFlag } = this.ctor;
    const { bridge, args, flags } = await this.open({
      args: ServiceCommand.args,
      flags: own,
      baseFlags,
      enableJsonFlag,
    });
    const { action } = args;
    const service = new Service(bridge.home, this.serviceName);
    if (action === 'logs') {
      const logs = await service.logs();
      this.show(logs.trimEnd());
      return { ...(await service.status()), logs };
    }
    if (action === 'install') await service.install(await this.define(bridge, flags));
    else if (action === 'uninstall') await service.uninstall();
    else if (action !== 'status') await service.control(action);

    const status = await service.status();
    this.show(`${status.unit} is ${status.installed ? status.state : 'not installed'}.`);
    if (action === 'install') {
      const next = status.state === 'active' ? 'restart' : 'start';
      this.show(`To ${next} it now: ${ownerCommand(bridge.home, ...String(this.id).split(':'), next)}`);
    }
    if (action === 'status' && status.state !== 'active') process.exitCode = 1;
    return status;
  }
}
