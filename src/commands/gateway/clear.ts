import { BridgeCommand } from '../../cli/command.js';
import { requiredArg } from '../../cli/flags.js';
import { whoseFlag } from '../../cli/gateway.js';
import { clearOperation, type OperationRow } from '../../toolsets/gateway/broker/owner.js';

export default class GatewayClear extends BridgeCommand {
  static override summary = 'On the server: close an operation whose outcome is unknown, and free its conversation.';
  static override description = 'It ends as failed, and is not sent again. First look at what Hermes did.';
  static override examples = ['bridge gateway clear OPERATION_ID'];

  static override args = { id: requiredArg('From `bridge gateway operations`.') };

  static override flags = { device: whoseFlag };

  async run(): Promise<OperationRow> {
    const { bridge, args, flags } = await this.open(GatewayClear);
    const cleared = await clearOperation(bridge, args.id, flags.device);
    this.show(`${cleared.operation_id} is closed, and its conversation goes on.`);
    return cleared;
  }
}
