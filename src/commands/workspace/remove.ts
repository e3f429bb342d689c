import { requiredArg } from '../../cli/flags.js';
import { printWarning } from '../../cli/output.js';
import { WorkspaceCommand, type WorkspaceList } from '../../cli/workspace-command.js';
import { removeWorkspace } from '../../owner/setup/workspaces.js';

export default class WorkspaceRemove extends WorkspaceCommand {
  static override summary = 'Take a folder out of every list in the config, with its hosts and shares. Its files stay.';
  static override examples = ['bridge workspace remove ~/code/shop'];

  static override args = { folder: requiredArg('The folder, or its Hands name.') };

  async run(): Promise<WorkspaceList> {
    const { bridge, args } = await this.open(WorkspaceRemove);
    const { path, remaining } = removeWorkspace(bridge, args.folder);
    this.show(`Removed ${path}.`);
    for (const grant of remaining) printWarning(`It can still be reached, since ${grant.key} lists ${grant.path}.`);
    return this.showWorkspaces(bridge);
  }
}
