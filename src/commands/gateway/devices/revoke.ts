import { BridgeCommand } from '../../../cli/command.js';
import { deviceArg } from '../../../cli/gateway.js';
import { revoke } from '../../../toolsets/gateway/broker/owner.js';

export default class GatewayDevicesRevoke extends BridgeCommand {
  static override summary = "On the server: end a device's access, and cancel its unfinished work.";
  static override examples = ['bridge gateway devices revoke desk'];

  static override args = { name: deviceArg };

  async run(): Promise<{ revoked: string }> {
    const { bridge, args } = await this.open(GatewayDevicesRevoke);
    await revoke(bridge, args.name);
    this.show(`${args.name} is revoked.`);
    return { revoked: args.name };
  }
}
