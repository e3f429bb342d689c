import { ToolCommand } from '../cli/tool-command.js';
import { hermesModels } from '../toolsets/default/tools/hermes-info.js';

export default class Models extends ToolCommand {
  static override summary = 'List the models that Hermes advertises.';
  static override examples = ['bridge models', 'bridge models --json'];

  protected readonly tool = hermesModels;
  protected override readonly list = { key: 'models', columns: ['id', 'provider', 'owned_by'] };
}
