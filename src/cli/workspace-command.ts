import type { Bridge } from '../core/base/bridge/bridge.js';
import { ownerCommand } from '../core/base/config/owner-command.js';
import { oneLine } from '../core/base/text/terminal.js';
import { listExtras, type WorkspaceExtras } from '../owner/setup/extras.js';
import { listWorkspaces, type Workspace } from '../owner/setup/workspaces.js';
import { BridgeCommand } from './command.js';
import { formatTable } from './format.js';

export type WorkspaceList = { workspaces: Workspace[]; extras?: WorkspaceExtras[] };

/** The `workspace` commands all end by showing what clients may now use. */
export abstract class WorkspaceCommand extends BridgeCommand {
  protected showWorkspaces(bridge: Bridge): WorkspaceList {
    const workspaces = listWorkspaces(bridge);
    const { codex, hands, opencode, jobs } = bridge.config;
    const heading = (name: string, enabled: boolean): string => (enabled ? name : `${name} (OFF)`);
    const rows = workspaces.map((workspace) => [
      workspace.exists ? workspace.path : `${workspace.path} (missing)`,
      workspace.codex.join(', ') || '-',
      workspace.hands ?? '-',
      workspace.opencode ? 'yes' : '-',
      workspace.grants
        .filter(({ caller }) => !['codex', 'hands', 'opencode'].includes(caller))
        .map(({ key, modes, enabled }) => `${key} (${enabled ? modes.at(-1) : 'off'})`)
        .join(', ') || '-',
    ]);
    const columns = [
      'FOLDER',
      // The same modes hold for every agent's sandboxed jobs.
      jobs.agents.length > 0 ? 'JOBS' : heading('CODEX', codex.enabled),
      heading('HANDS', hands.enabled),
      // Without the words, a bare OFF would seem to deny that OpenCode makes drafts.
      heading(jobs.agents.includes('opencode') ? 'OPENCODE IN PLACE' : 'OPENCODE', opencode.execution.enabled),
      'ALSO IN',
    ];
    const none = `There is no workspace. Add one with: ${ownerCommand(bridge.home, 'workspace', 'add', 'DIR')}`;
    this.show(rows.length > 0 ? formatTable([columns, ...rows]) : none);
    const extras = listExtras(bridge);
    for (const entry of extras) this.show(formatExtras(entry));
    return { workspaces, ...(extras.length > 0 && { extras }) };
  }
}

function formatExtras({ path, allowed_hosts, shared_paths, shared_variables }: WorkspaceExtras): string {
  const rows = [
    ...allowed_hosts.map((host) => ['  host', host]),
    ...shared_paths.map((shared) => ['  path', shared]),
    ...shared_variables.map((name) => ['  variable', name]),
  ];
  return `\nSandboxed jobs in ${oneLine(path)} also get:\n${formatTable(rows)}`;
}
