// Workspaces are looked up and opened anew for each call, so an edited config or a replaced folder counts at once.
import { posix } from 'node:path';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { WORKSPACE_NAME } from '../../../core/base/config/sections/hands.js';
import { BridgeError } from '../../../core/base/errors.js';
import { asStored } from '../../../core/base/paths.js';
import {
  type Held,
  protectedPath,
  type Root,
  rethrowAccessError,
  withBeneath,
  withRoot,
} from '../../../core/os/files/beneath.js';
import { filesystemOf } from '../../../core/os/files/filesystem.js';
import { grantNamed, listGrants } from '../../../core/workspace/grants.js';
import { protectionOf } from '../../../core/workspace/owner-protection.js';
import { compileProtection } from '../../../core/workspace/protection.js';

export type WorkspaceHealth =
  | { name: string; status: 'available'; filesystem: string }
  | { name: string; status: 'unavailable'; reason: 'policy_denied' | 'strict_resolver_unavailable' };

/** Whether a path, relative to some folder, is protected. */
export type Hides = (relative: string) => boolean;

export function checkWorkspaces(bridge: Bridge): Promise<WorkspaceHealth[]> {
  const byName = listGrants(bridge, 'hands').sort((a, b) => (String(a.name) < String(b.name) ? -1 : 1));
  return Promise.all(byName.map(({ name, spelled }) => checkWorkspace(bridge, String(name), spelled)));
}

/** Keeps the path `asked` in the named workspace open while `use` runs. `use` can ask what is protected below that path. */
export async function withWorkspacePath<T>(
  bridge: Bridge,
  name: string,
  asked: string,
  use: (held: Held, hides: Hides) => Promise<T>,
): Promise<T> {
  const action = 'Use a name from hands_health, in the same letter case.';
  if (!WORKSPACE_NAME.test(name)) {
    throw new BridgeError('invalid_argument', "workspace must be a workspace's name, not a path.", action);
  }
  const grant = grantNamed(bridge, name);
  if (!grant) throw new BridgeError('not_found', `There is no workspace named ${name}.`, action);
  return withWorkspace(bridge, grant.spelled, (root, hides) => {
    const path = posix.relative(root.realPath, asStored(posix.join(root.realPath, asked)));
    // Check before opening, so that the error does not reveal whether a protected file exists.
    if (hides(path)) throw protectedPath();
    return withBeneath(root, path, (held) =>
      use(held, (below) => hides(posix.join(path, below))).catch(rethrowAccessError),
    );
  });
}

async function checkWorkspace(bridge: Bridge, name: string, path: string): Promise<WorkspaceHealth> {
  try {
    const realPath = await withWorkspace(bridge, path, (root) => withBeneath(root, '', async () => root.realPath));
    return { name, status: 'available', filesystem: filesystemOf(realPath) };
  } catch (error) {
    if (!(error instanceof BridgeError)) throw error;
    const reason = error.code === 'policy_denied' ? 'policy_denied' : 'strict_resolver_unavailable';
    return { name, status: 'unavailable', reason };
  }
}

async function withWorkspace<T>(
  bridge: Bridge,
  folder: string,
  use: (root: Root, hides: Hides) => Promise<T>,
): Promise<T> {
  const isProtected = compileProtection(protectionOf(bridge));
  const refuseIfProtected = (path: string): void => {
    if (!isProtected('/', path.slice(1))) return;
    const message = 'The workspace is a protected folder, or lies in one.';
    throw new BridgeError('policy_denied', message, 'The owner must choose another folder in hands.workspaces.');
  };
  refuseIfProtected(folder);
  return withRoot(folder, (root) => {
    refuseIfProtected(root.realPath);
    return use(root, (relative) => isProtected(root.realPath, relative));
  });
}
