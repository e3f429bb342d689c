import { BridgeCommand } from '../../../cli/command.js';
import { deviceArg, formatPaired } from '../../../cli/gateway.js';
import { type Paired, pairDevice } from '../../../toolsets/gateway/broker/init.js';

export default class GatewayDevicesAdd extends BridgeCommand {
  static override summary = 'On the server: print a pairing string for another device.';
  static override description =
    "A revoked device's name can be paired again. It gets a new token, and its operations back.";
  static override examples = ['bridge gateway devices add desk'];

  static override args = { name: deviceArg };

  async run(): Promise<Paired> {
    const { bridge, args } = await this.open(GatewayDevicesAdd);
    const paired = await pairDevice(bridge, args.name);
    this.show(formatPaired(paired));
    return paired;
  }
}
