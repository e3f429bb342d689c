import { ServiceCommand } from '../../cli/service-command.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import type { ServiceDefinition } from '../../core/os/service/service.js';
import { defineTunnelService, TUNNEL_SERVICE } from '../../owner/setup/tunnel/tunnel.js';

export default class TunnelService extends ServiceCommand {
  static override summary = 'Keep the tunnel running in the background.';
  static override examples = [
    'bridge tunnel service install',
    'bridge tunnel service start',
    'bridge tunnel service logs',
  ];

  protected readonly serviceName = TUNNEL_SERVICE;

  protected define({ home }: Bridge): ServiceDefinition {
    return defineTunnelService(home);
  }
}
