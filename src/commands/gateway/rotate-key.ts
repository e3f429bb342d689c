import { BridgeCommand } from '../../cli/command.js';
import { rotate } from '../../toolsets/gateway/broker/owner.js';
import { brokerKeyFile } from '../../toolsets/gateway/common/files.js';

export default class GatewayRotateKey extends BridgeCommand {
  static override summary = 'On the server: encrypt the ledger anew under a new key.';
  static override description =
    'The broker may keep running. Earlier keys stay in the file, since old backups need them.';
  static override examples = ['bridge gateway rotate-key'];

  async run(): Promise<{ key_id: string; payloads: number }> {
    const { bridge } = await this.open(GatewayRotateKey);
    const rotated = await rotate(bridge);
    this.show(
      `The ledger is now under key ${rotated.key_id}. Back up ${brokerKeyFile(bridge)}, and copy it to any standby.`,
    );
    return rotated;
  }
}
