import { Args, Flags } from '@oclif/core';
import { requiredArg } from '../../cli/flags.js';
import { WorkspaceCommand, type WorkspaceList } from '../../cli/workspace-command.js';
import { allowHosts, disallowHosts } from '../../owner/setup/extras.js';

export default class WorkspaceAllow extends WorkspaceCommand {
  static override summary = "Let a workspace's sandboxed jobs reach these hosts.";
  static override description =
    'A job can send whatever it reads to such a host. A wildcard never leads to a local or private address.';
  static override examples = [
    "bridge workspace allow ~/code/shop packages.example.com '*.example.org'",
    'bridge workspace allow . 127.0.0.1:8080',
    'bridge workspace allow shop packages.example.com --remove',
  ];

  static override args = {
    folder: requiredArg('The workspace, by its path or its name.'),
    hosts: Args.string({
      required: true,
      multiple: true,
      ignoreStdin: true,
      description: 'Names, wildcards or addresses. Without :PORT, each stands for ports 80 and 443.',
    }),
  };

  static override flags = { remove: Flags.boolean({ summary: 'Take these hosts off the list.' }) };

  async run(): Promise<WorkspaceList> {
    const { bridge, args, flags } = await this.open(WorkspaceAllow);
    (flags.remove ? disallowHosts : allowHosts)(bridge, args.folder, args.hosts);
    return this.showWorkspaces(bridge);
  }
}
