import { BridgeCommand } from '../cli/command.js';
import { formatFields } from '../cli/format.js';
import { type HandsHealth, handsHealth } from '../toolsets/default/hands/hands.js';

export default class HandsDoctor extends BridgeCommand {
  static override summary = 'Check the folders that clients may read directly.';
  static override examples = ['bridge hands-doctor'];

  async run(): Promise<HandsHealth> {
    const { bridge } = await this.open(HandsDoctor);
    const health = await handsHealth(bridge);
    this.show(formatFields(health));
    return health;
  }
}
