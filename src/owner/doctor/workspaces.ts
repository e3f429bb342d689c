import { checkCodexMayWrite } from '../../core/agents/codex/policy.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { type Check, check, type Finding } from '../../core/base/check.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { checkWorkspaces } from '../../toolsets/default/hands/workspace.js';
import { breadthWarning, defaultWorkspaces } from '../setup/workspaces.js';

export async function workspaceChecks(bridge: Bridge): Promise<Check[]> {
  const { home, config } = bridge;
  const workspaces = defaultWorkspaces(bridge);
  const hands = config.hands.enabled ? await checkWorkspaces(bridge) : [];
  const findings = workspaces.map(({ path, exists, codex, hands: name }) =>
    check('Workspace', () => {
      const fix = ownerCommand(home, 'workspace', 'remove', path);
      if (!exists) return { status: 'FAIL', detail: `${path} is not a folder.`, fix };
      if (hands.some((health) => health.name === name && health.status === 'unavailable')) {
        return { status: 'FAIL', detail: `Hands cannot open ${path}: it is protected, or cannot be read.`, fix };
      }
      const warning = breadthWarning(path);
      if (warning) return { status: 'WARN', detail: warning, fix };
      if (config.codex.enabled && codex.includes('workspace-write')) return writable(bridge, path);
      return path;
    }),
  );
  const problems = (await Promise.all(findings)).filter(({ status }) => status !== 'PASS');
  if (problems.length > 0) return problems;
  if (workspaces.length > 0 || (!config.codex.enabled && config.jobs.agents.length === 0)) {
    const detail = `${workspaces.length} in all; Hands is ${config.hands.enabled ? 'on' : 'off'}`;
    return [{ name: 'Workspaces', status: 'PASS', detail }];
  }
  const fix = ownerCommand(home, 'workspace', 'add', 'DIR');
  return [
    { name: 'Workspaces', status: 'WARN', detail: 'There is none, so agents and Hands have nowhere to work.', fix },
  ];
}

/** A folder that cannot be written is only a warning: read-only jobs work there, and write jobs in its subfolders may. */
function writable(bridge: Bridge, path: string): Finding {
  try {
    checkCodexMayWrite(bridge, path);
    return path;
  } catch (error) {
    const fix = ownerCommand(bridge.home, 'workspace', 'add', path, '--no-write');
    return { status: 'WARN', detail: (error as Error).message, fix };
  }
}
