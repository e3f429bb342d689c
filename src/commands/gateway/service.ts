import { brokerService } from '../../cli/gateway.js';
import { ServiceCommand } from '../../cli/service-command.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import type { ServiceDefinition } from '../../core/os/service/service.js';
import { withLedger } from '../../toolsets/gateway/ledger/ledger.js';

export default class GatewayService extends ServiceCommand {
  static override summary = 'On the server: keep the broker running in the background.';
  static override examples = ['bridge gateway service install', 'bridge gateway service logs'];

  protected readonly serviceName = 'broker';

  /** Opens the ledger first, so that no service is installed for a broker that cannot start. */
  protected define(bridge: Bridge): Promise<ServiceDefinition> {
    return withLedger(bridge, async () => brokerService(bridge));
  }
}
