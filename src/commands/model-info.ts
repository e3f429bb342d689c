import { ToolCommand } from '../cli/tool-command.js';
import { hermesModelInfo } from '../toolsets/default/tools/hermes-info.js';

export default class ModelInfo extends ToolCommand {
  static override summary = "Show Hermes's default model, and whether a task can choose another.";
  static override examples = ['bridge model-info', 'bridge model-info --json'];

  protected readonly tool = hermesModelInfo;
}
