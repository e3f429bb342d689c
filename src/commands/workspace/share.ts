import { Args, Flags } from '@oclif/core';
import { repeatable, requiredArg } from '../../cli/flags.js';
import { printWarning } from '../../cli/output.js';
import { WorkspaceCommand, type WorkspaceList } from '../../cli/workspace-command.js';
import { BridgeError } from '../../core/base/errors.js';
import { share, unshare } from '../../owner/setup/extras.js';

export default class WorkspaceShare extends WorkspaceCommand {
  static override summary = "Let a workspace's sandboxed jobs read further folders, files and variables.";
  static override description = 'A job can put whatever it reads in its answer.';
  static override examples = [
    'bridge workspace share ~/code/shop ~/datasets/orders',
    'bridge workspace share . --env NODE_ENV=test --env DATABASE_NAME',
    'bridge workspace share shop ~/datasets/orders --env NODE_ENV --remove',
  ];

  static override args = {
    folder: requiredArg('The workspace, by its path or its name.'),
    paths: Args.string({ multiple: true, ignoreStdin: true, description: 'Each appears at its own path, read-only.' }),
  };

  static override flags = {
    env: Flags.string({
      ...repeatable,
      helpValue: 'NAME[=VALUE]',
      summary: 'A variable. Without a value, a job gets the one that the bridge was started with.',
    }),
    remove: Flags.boolean({ summary: 'Stop sharing these.' }),
  };

  async run(): Promise<WorkspaceList> {
    const { bridge, args, flags } = await this.open(WorkspaceShare);
    const [paths, variables] = [args.paths ?? [], flags.env ?? []];
    if (paths.length + variables.length === 0) {
      throw new BridgeError(
        'usage',
        'Name a path or a variable after the workspace.',
        'See `bridge workspace share --help`.',
      );
    }
    if (flags.remove) unshare(bridge, args.folder, paths, variables);
    else {
      for (const secret of share(bridge, args.folder, paths, variables)) {
        printWarning(
          `${secret} is named like a secret. A job can show it to its client, or send it to an allowed host.`,
        );
      }
    }
    return this.showWorkspaces(bridge);
  }
}
