import { WorkspaceCommand, type WorkspaceList } from '../../cli/workspace-command.js';

export default class WorkspaceListCommand extends WorkspaceCommand {
  static override summary = 'Show the folders that clients may use, and how.';
  static override examples = ['bridge workspace list'];

  async run(): Promise<WorkspaceList> {
    const { bridge } = await this.open(WorkspaceListCommand);
    return this.showWorkspaces(bridge);
  }
}
