import { ToolCommand } from '../cli/tool-command.js';
import { hermesRecent } from '../toolsets/default/tools/hermes-runs.js';

export default class Recent extends ToolCommand {
  static override summary = 'List the newest Hermes runs.';
  static override examples = ['bridge recent', 'bridge recent --json'];

  async run(): Promise<object> {
    const { bridge } = await this.open(Recent);
    return this.mirrorList(hermesRecent, bridge, 'runs', ['created', 'run_id', 'request_id']);
  }
}
