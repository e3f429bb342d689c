import { BridgeCommand } from '../../cli/command.js';
import { stopSignal } from '../../cli/gateway.js';
import { printNotice } from '../../cli/output.js';
import { runBroker } from '../../toolsets/gateway/broker/broker.js';

export default class GatewayBroker extends BridgeCommand {
  static override summary = "On the server: take devices' operations, and hand them to Hermes.";
  static override description =
    'It runs until it is stopped. Work that Hermes has goes on, and the next broker picks it up. ' +
    'On PostgreSQL a second broker waits as a standby.';
  static override examples = ['bridge gateway broker'];

  async run(): Promise<{ stopped: true }> {
    const { bridge } = await this.open(GatewayBroker);
    try {
      await runBroker(bridge, stopSignal(), printNotice);
      return { stopped: true };
    } finally {
      // Exit once oclif has printed the result. Otherwise the runs still being watched would keep the process alive.
      setImmediate(() => process.exit());
    }
  }
}
