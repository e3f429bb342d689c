import { ToolCommand } from '../cli/tool-command.js';
import { hermesUsageSummary } from '../toolsets/default/tools/hermes-usage.js';

export default class Usage extends ToolCommand {
  static override summary = 'Sum up the tokens of recent Hermes runs.';
  static override examples = ['bridge usage', 'bridge usage --json'];

  protected readonly tool = hermesUsageSummary;
}
