import { BridgeCommand } from '../../../cli/command.js';
import { formatRows } from '../../../cli/format.js';
import { type DeviceRow, describeDevices } from '../../../toolsets/gateway/broker/owner.js';

export default class GatewayDevices extends BridgeCommand {
  static override summary = 'On the server: list the paired devices.';
  static override examples = ['bridge gateway devices'];
  static override hiddenAliases = ['gateway:devices:list'];

  async run(): Promise<{ devices: DeviceRow[] }> {
    const { bridge } = await this.open(GatewayDevices);
    const devices = await describeDevices(bridge);
    this.show(formatRows(devices, ['name', 'status', 'paired_at', 'unfinished']));
    return { devices };
  }
}
