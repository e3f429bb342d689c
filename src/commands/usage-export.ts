import { ToolCommand } from '../cli/tool-command.js';
import { hermesUsageExport } from '../toolsets/default/tools/hermes-usage.js';

export default class UsageExport extends ToolCommand {
  static override summary = 'List the tokens of each recent Hermes run.';
  static override examples = ['bridge usage-export', 'bridge usage-export --json'];

  protected readonly tool = hermesUsageExport;
  protected override readonly list = {
    key: 'records',
    columns: ['created', 'run_id', 'status', 'reported_model', 'input_tokens', 'output_tokens'],
  };
}
