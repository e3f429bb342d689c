// Answers "may this caller read or write this path?". A grant is one entry of a config key that lists folders.
// Every call reads the config and resolves links anew, so an edit or a replaced folder counts at once.
import { relative } from 'node:path';
import { agentFacts, type FolderList } from '../base/bridge/agent-facts.js';
import type { Bridge } from '../base/bridge/bridge.js';
import { configuredPath } from '../base/config/load.js';
import type { Config } from '../base/config/schema.js';
import { CODEX_MODES, type CodexMode as Mode } from '../base/config/sections/codex.js';
import { BridgeError } from '../base/errors.js';
import { ownPlaces } from '../base/installation.js';
import { isWithin, realPath } from '../base/paths.js';
import { protectionOf } from './owner-protection.js';
import { compileProtection } from './protection.js';
import { resolveWorkspace } from './workspace.js';

export type Grant = Pick<FolderList, 'noSubfolders' | 'needsOne'> & {
  /** Whose list it is in: an agent's name, `hands`, or a name in `OTHER_LISTS`. */
  caller: string;
  /** The config key that lists the folder, and the folder's position in that list. */
  key: string;
  index: number;
  /** The absolute path as the owner spelled it, which may lead through symlinks. `path` is the real one. */
  spelled: string;
  path: string;
  modes: readonly Mode[];
  /** False while the config has the caller switched off. */
  enabled: boolean;
  /** What clients call the folder. Only Hands' folders have names. */
  name?: string;
};

type Lists = Record<string, (config: Config) => FolderList>;

const READ: readonly Mode[] = ['read-only'];

/** The lists of the default toolset: the two that `workspace add` edits, and those that agents bring. */
export function defaultLists(): Lists {
  const brought = Object.entries(agentFacts()).flatMap(([name, { folders }]) => (folders ? [[name, folders]] : []));
  return {
    codex: ({ codex }) => {
      const key = codex.workspaces ? 'workspaces' : 'allowed_workspaces';
      return { key: `codex.${key}`, folders: codex[key] ?? [], writes: true, enabled: codex.enabled };
    },
    hands: ({ hands: { workspaces, enabled } }) => {
      return { key: 'hands.workspaces', folders: workspaces, writes: false, enabled, needsOne: true };
    },
    ...Object.fromEntries(brought),
  };
}

const OTHER_LISTS: Lists = {
  batches: ({ worker }) => ({ key: 'worker.readable_roots', folders: worker.readable_roots, writes: false }),
  trusted: ({ worker }) => {
    const { working_roots, enabled } = worker.trusted_full;
    return { key: 'worker.trusted_full.working_roots', folders: working_roots, writes: true, enabled };
  },
  operator: ({ operator: { allowed_paths, enabled, apply_mode, level } }) => {
    const writes = enabled && apply_mode === 'direct' && ['workspace', 'owner'].includes(level);
    return { key: 'operator.allowed_paths', folders: allowed_paths, writes };
  },
  uploads: ({ gateway }) => ({
    key: 'gateway.client.upload_roots',
    folders: gateway.client.upload_roots,
    writes: false,
  }),
};

/** The grants of the named callers, or of all, in the order of the config. Those that are switched off are included. */
export function listGrants({ home, config }: Pick<Bridge, 'home' | 'config'>, ...callers: string[]): Grant[] {
  const lists = Object.entries({ ...defaultLists(), ...OTHER_LISTS });
  return lists.flatMap(([caller, listOf]) => {
    if (callers.length > 0 && !callers.includes(caller)) return [];
    const { folders, writes, enabled = true, ...list } = listOf(config);
    return folders.map((entry, index) => {
      const { path, name, modes = writes ? CODEX_MODES : READ } = typeof entry === 'string' ? { path: entry } : entry;
      const spelled = configuredPath(home, path);
      return { ...list, caller, index, spelled, path: realPath(spelled), modes, enabled, name };
    });
  });
}

/** The real paths of one caller's folders. */
export function grantedPaths(bridge: Bridge, caller: string): string[] {
  return listGrants(bridge, caller).map(({ path }) => path);
}

/** The grant that decides for a real path. Where grants lie inside one another, that is the innermost. */
export function grantFor(grants: Grant[], path: string): Grant | undefined {
  return grants.filter((grant) => isWithin(grant.path, path)).sort((a, b) => b.path.length - a.path.length)[0];
}

export function grantNamed(bridge: Bridge, name: string): Grant | undefined {
  return listGrants(bridge, 'hands').find((grant) => grant.name === name);
}

export function allowsWriting(grant: Grant): boolean {
  return grant.modes.includes('workspace-write');
}

/** Whether the innermost of the grants around a real path allows writing. */
export function isWritableUnder(grants: Grant[], path: string): boolean {
  const grant = grantFor(grants, path);
  return grant !== undefined && allowsWriting(grant);
}

/** The real paths of the folders in which some caller may write now. */
export function writableFolders(bridge: Bridge): string[] {
  return listGrants(bridge).flatMap((grant) => (grant.enabled && allowsWriting(grant) ? grant.path : []));
}

/** `outside`, `modeName` and `action` word a refusal for the client's tool. For `agentSettings`, see `checkWritable`. */
type Question = {
  asked: string;
  mode: Mode;
  action: string;
  outside?: string;
  modeName?: string;
  agentSettings?: Record<string, string>;
};

/** Decides whether a job may work in a folder, given its agent's grants. Returns the real path and the grant that allows it. */
export function permitWorkspace(
  bridge: Bridge,
  grants: Grant[],
  { asked, mode, action, outside, modeName = mode, agentSettings }: Question,
): { workspace: string; grant: Grant } {
  const deny = (message: string): BridgeError => new BridgeError('policy_denied', message, action);
  const workspace = resolveWorkspace(asked);
  const grant = workspace && grantFor(grants, workspace);
  // A missing folder and a forbidden one get the same answer, so that a client cannot map the disk.
  if (!grant) throw deny(outside ?? 'workspace is not the absolute path of an existing folder that the owner allows.');
  if (!grant.modes.includes(mode)) throw deny(`The policy of ${grant.path} does not allow the mode ${modeName}.`);
  if (mode === 'workspace-write') checkWritable(bridge, workspace, agentSettings);

  // An owner who grants a part of a protected folder, such as ~/.hermes/projects/shop, means that part to be used.
  const protection = protectionOf(bridge);
  const paths = protection.paths.filter((path) => path === grant.path || !isWithin(path, grant.path));
  if (compileProtection({ ...protection, paths })(grant.path, relative(grant.path, workspace), true)) {
    throw deny('That folder is protected, since such folders hold secrets.');
  }
  return { workspace, grant };
}

/**
 * Refuses to write in a real path that holds, or lies in, the bridge's own files or one of `agentSettings`,
 * which are paths by what to call them. No grant lifts this, since whoever can write there can approve their own jobs.
 */
export function checkWritable({ home }: Bridge, path: string, agentSettings: Record<string, string> = {}): void {
  for (const [name, place] of Object.entries({ ...ownPlaces(home), ...agentSettings })) {
    if (![place, realPath(place)].some((guarded) => isWithin(path, guarded) || isWithin(guarded, path))) continue;
    const message = `Writing in ${path} is not allowed, because it overlaps ${name}.`;
    throw new BridgeError('policy_denied', message, 'Use a project folder of its own.');
  }
}
