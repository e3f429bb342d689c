import { requiredArg } from '../../cli/flags.js';
import { WorkspaceCommand, type WorkspaceList } from '../../cli/workspace-command.js';
import { removeWorkspace } from '../../owner/setup/workspaces.js';

export default class WorkspaceRemove extends WorkspaceCommand {
  static override summary = 'Take a folder away from Codex, Hands and OpenCode. Its files stay.';
  static override examples = ['bridge workspace remove ~/code/shop'];

  static override args = { folder: requiredArg('The folder, or its Hands name.') };

  async run(): Promise<WorkspaceList> {
    const { args, flags } = await this.parse(WorkspaceRemove);
    const bridge = this.open(flags);
    this.show(`Removed ${removeWorkspace(bridge, args.folder)}.`);
    return this.showWorkspaces(bridge);
  }
}
