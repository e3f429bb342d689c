import { BridgeCommand } from '../../cli/command.js';
import { optionalArg } from '../../cli/flags.js';
import { formatFields, formatQuote, formatRows } from '../../cli/format.js';
import { whoseFlag } from '../../cli/gateway.js';
import {
  describeOperation,
  listOperations,
  type OperationDetail,
  type OperationRow,
} from '../../toolsets/gateway/broker/owner.js';

export default class GatewayOperations extends BridgeCommand {
  static override summary = 'On the server: list unfinished and recent operations, or read one.';
  static override examples = ['bridge gateway operations', 'bridge gateway operations OPERATION_ID'];

  static override args = { id: optionalArg('Show this one, with its texts.') };

  static override flags = { device: whoseFlag };

  async run(): Promise<{ operations: OperationRow[] } | OperationDetail> {
    const { bridge, args, flags } = await this.open(GatewayOperations);
    if (args.id === undefined) {
      const operations = await listOperations(bridge);
      this.show(formatRows(operations, ['operation_id', 'device', 'state', 'error', 'created']));
      return { operations };
    }
    const detail = await describeOperation(bridge, args.id, flags.device);
    const { prompt, result, ...facts } = detail;
    if (prompt !== null) this.show(`Prompt:\n${formatQuote(prompt)}`);
    if (result) this.show(`Answer:\n${formatQuote(result.text)}`);
    this.show(formatFields(facts));
    return detail;
  }
}
