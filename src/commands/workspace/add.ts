import { Flags } from '@oclif/core';
import { repeatable, requiredArg } from '../../cli/flags.js';
import { printWarning } from '../../cli/output.js';
import { WorkspaceCommand, type WorkspaceList } from '../../cli/workspace-command.js';
import { addWorkspace, breadthWarning } from '../../owner/setup/workspaces.js';

export default class WorkspaceAdd extends WorkspaceCommand {
  static override summary = 'Let agents work in a folder, and let clients read it through Hands.';
  static override examples = [
    'bridge workspace add ~/code/shop',
    'bridge workspace add . --write',
    'bridge workspace add . --write --network --env NODE_ENV=test',
  ];
  static override args = { folder: requiredArg('The folder.') };

  static override flags = {
    write: Flags.boolean({
      allowNo: true,
      summary: 'Allow drafts, which you apply, and Codex jobs in place, which you approve first.',
    }),
    network: Flags.boolean({
      allowNo: true,
      summary: "Let Codex's approved in-place jobs use the network. For drafts, see `workspace allow`.",
    }),
    env: Flags.string({
      ...repeatable,
      helpValue: 'NAME=VALUE',
      summary: "A variable for Codex's in-place jobs. For drafts, see `workspace share`.",
    }),
    name: Flags.string({ helpValue: 'NAME', summary: "What Hands calls it. Default: the folder's own name." }),
    only: Flags.option({ options: ['codex', 'hands'] as const })({ summary: 'Add it for just one of the two.' }),
  };

  async run(): Promise<WorkspaceList> {
    const { bridge, args, flags } = await this.open(WorkspaceAdd);
    const warning = breadthWarning(addWorkspace(bridge, { ...flags, folder: args.folder }).path);
    if (warning) printWarning(warning);
    return this.showWorkspaces(bridge);
  }
}
