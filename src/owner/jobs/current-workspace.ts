import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { draftGrants } from '../../core/agents/drafts/policy.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { BridgeError } from '../../core/base/errors.js';
import { grantFor } from '../../core/workspace/grants.js';

/**
 * The folder to copy for an owner who stands in the real path `here`: the repository around it, or else the workspace.
 * So a job sees the whole of one project, whether the owner is in its `src/` or the workspace holds many projects.
 */
export function currentWorkspace(bridge: Bridge, here: string, { writes }: { writes: boolean }): string {
  const grant = grantFor(draftGrants(bridge), here);
  const add = (path: string): string =>
    ownerCommand(bridge.home, 'workspace', 'add', path, ...(writes ? ['--write'] : []));
  if (!grant) {
    const action = `Go to one that \`bridge workspace list\` shows, or run \`${add(repositoryAround(here, '/') ?? here)}\`.`;
    throw new BridgeError('not_configured', `${here} is in no workspace.`, action);
  }
  if (writes && !grant.modes.includes('workspace-write')) {
    const action = `Pass --read to only ask about it, or run \`${add(grant.path)}\`.`;
    throw new BridgeError('policy_denied', `The workspace ${grant.path} is read-only.`, action);
  }
  return repositoryAround(here, grant.path) ?? grant.path;
}

/** Looks no higher than `top`. */
function repositoryAround(folder: string, top: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return folder === top ? undefined : repositoryAround(dirname(folder), top);
}
