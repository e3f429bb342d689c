import { ToolCommand } from '../cli/tool-command.js';
import { hermesRecent } from '../toolsets/default/tools/hermes-runs.js';

export default class Recent extends ToolCommand {
  static override summary = 'List the newest Hermes runs.';
  static override examples = ['bridge recent', 'bridge recent --json'];

  protected readonly tool = hermesRecent;
  protected override readonly list = { key: 'runs', columns: ['created', 'run_id', 'request_id'] };
}
