// The config has a list of folders for each caller. `bridge workspace` shows and edits them as one list.
import { basename, resolve } from 'node:path';
import { checkCodexMayWrite } from '../../core/agents/codex/policy.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { parseConfig } from '../../core/base/config/load.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { CODEX_MODES, VARIABLE_NAME } from '../../core/base/config/sections/codex.js';
import { BridgeError } from '../../core/base/errors.js';
import { expandTilde } from '../../core/base/home.js';
import { holdsUserHome, isWithin, realPath } from '../../core/base/paths.js';
import { type Change, editConfig, previewConfig } from '../../core/os/edit-config.js';
import {
  allowsWriting,
  defaultLists,
  type Grant,
  grantFor,
  grantNamed,
  listGrants,
} from '../../core/workspace/grants.js';
import { protectionOf } from '../../core/workspace/owner-protection.js';
import { compileProtection } from '../../core/workspace/protection.js';
import { resolveWorkspace } from '../../core/workspace/workspace.js';
import { removalOfExtras } from './extras.js';

/** `codex` holds Codex's modes there, `hands` the name under which Hands reads it, and `grants` each key that lists it. */
export type Workspace = {
  path: string;
  exists: boolean;
  codex: Grant['modes'];
  hands: string | null;
  opencode: boolean;
  grants: Pick<Grant, 'caller' | 'key' | 'modes' | 'enabled'>[];
};

/** Without `write`, a new workspace is read-only and a known one stays as it is. */
export type WorkspaceRequest = {
  folder: string;
  write?: boolean;
  name?: string;
  only?: 'codex' | 'hands';
  network?: boolean;
  /** Each is NAME=VALUE. */
  env?: string[];
};

/** The folders that are granted to the named callers, or to any. */
export function listWorkspaces(bridge: Bridge, ...callers: string[]): Workspace[] {
  const all = listGrants(bridge, ...callers);
  return [...new Set(all.map(({ path }) => path))].map((path) => {
    const grants = all.filter((grant) => grant.path === path);
    const grantOf = (caller: string): Grant | undefined => grants.find((grant) => grant.caller === caller);
    return {
      path,
      exists: resolveWorkspace(path) !== undefined,
      codex: grantOf('codex')?.modes ?? [],
      hands: grantOf('hands')?.name ?? null,
      opencode: grantOf('opencode') !== undefined,
      grants: grants.map(({ caller, key, modes, enabled }) => ({ caller, key, modes, enabled })),
    };
  });
}

/** The folders that the default toolset's tools may use. */
export function defaultWorkspaces(bridge: Bridge): Workspace[] {
  return listWorkspaces(bridge, ...Object.keys(defaultLists()));
}

export function addWorkspace(bridge: Bridge, request: WorkspaceRequest): { path: string; changed: boolean } {
  const path = checkWorkspace(bridge, request);
  if (request.only === 'hands' && (request.env || request.network !== undefined)) {
    throw new BridgeError('invalid_argument', '--network and --env are for Codex.', 'Leave out --only hands.');
  }
  const changed = editConfig(bridge.home, () => [
    ...(request.only === 'hands' ? [] : addToCodex(bridge, path, request)),
    ...(request.only === 'codex' ? [] : addToHands(bridge, path, request.name)),
  ]);
  return { path, changed };
}

/** The real path of a folder that may become a workspace. */
export function checkWorkspace(bridge: Bridge, { folder, write }: WorkspaceRequest): string {
  const path = folder === '' ? undefined : resolveWorkspace(resolve(expandTilde(folder)));
  if (!path) throw new BridgeError('not_found', `"${folder}" is not a folder.`, 'Check the path, or create it first.');
  if (compileProtection(protectionOf(bridge))('/', path.slice(1))) {
    const message = `${path} is protected, since such folders hold secrets.`;
    throw new BridgeError('policy_denied', message, 'Choose a project folder.');
  }
  if (write) checkCodexMayWrite(bridge, path);
  return path;
}

/** Warns of a folder that holds the user's whole home, as `workspace add .` in a new terminal would add. */
export function breadthWarning(path: string): string | undefined {
  if (!holdsUserHome(path)) return undefined;
  return `${path} holds all your files, and clients can read any that is not protected.`;
}

/**
 * Takes a folder, given by its path or its Hands name, out of every list in the config file.
 * `remaining` are the grants through which it can still be reached, such as that of a folder around it.
 */
export function removeWorkspace(bridge: Bridge, folderOrName: string): { path: string; remaining: Grant[] } {
  const asked = realPath(resolve(expandTilde(folderOrName)));
  const path = (listGrants(bridge).find((grant) => grant.path === asked) ?? grantNamed(bridge, folderOrName))?.path;
  if (!path) throw new BridgeError('not_found', `"${folderOrName}" is no workspace.`, 'See `bridge workspace list`.');
  editConfig(bridge.home, () => [...removalOf(bridge, path), ...removalOfExtras(bridge, path)]);
  const remaining = listGrants(bridge).filter((grant) => grant.enabled && !grant.noSubfolders);
  return { path, remaining: remaining.filter((grant) => isWithin(grant.path, path)) };
}

function removalOf({ home }: Bridge, path: string): Change[] {
  // The file alone is read, since a variable can replace a list, and its positions are then not those in the file.
  const grants = listGrants({ home, config: parseConfig(previewConfig(home, []), home.configFile).config });
  const removed = grants.filter((grant) => grant.path === path);
  if (removed.length === 0) {
    const message = `${path} is granted by HERMES_GPT_OPERATOR_ALLOWED_PATHS, and not by the config file.`;
    throw new BridgeError('conflict', message, 'Take it out of that variable.');
  }
  return removed.toReversed().flatMap((grant): Change[] => {
    const kept = grants.filter((other) => other.caller === grant.caller && other.path !== path);
    const outer = grantFor(kept, path);
    if (outer && allowsWriting(outer) && !allowsWriting(grant)) {
      const message = `${path} is read-only inside the writable ${outer.path}, so removing it would make it writable.`;
      const narrow = ownerCommand(home, 'workspace', 'add', outer.path, '--no-write');
      const widen = ownerCommand(home, 'workspace', 'add', path, '--write');
      throw new BridgeError('conflict', message, `First run \`${narrow}\`, or if you mean that, \`${widen}\`.`);
    }
    const list = grant.key.split('.');
    const removal = { key: [...list, grant.index], value: undefined };
    const switchOff = kept.length === 0 && grant.needsOne;
    return switchOff ? [removal, { key: list.with(-1, 'enabled'), value: false }] : [removal];
  });
}

function addToCodex(bridge: Bridge, path: string, { write, network, env = [] }: WorkspaceRequest): Change[] {
  const folders = listGrants(bridge, 'codex').map((grant) => grant.path);
  const isNew = !folders.includes(path);
  const index = isNew ? folders.length : folders.indexOf(path);
  const modes = write ? CODEX_MODES : ['read-only'];
  const changes: Change[] = [
    ...(isNew ? [{ key: [-1], value: { path, modes } }] : []),
    ...(isNew || write === undefined ? [] : [{ key: [index, 'modes'], value: modes }]),
    ...(network === undefined ? [] : [{ key: [index, 'network'], value: network }]),
    ...env.map(parseVariable).map(([name, value]) => ({ key: [index, 'variables', name], value })),
  ];
  if (changes.length === 0) return [];
  const placed = changes.map(({ key, value }) => ({ key: ['codex', 'workspaces', ...key], value }));
  return [...carryOverAllowed(bridge), ...placed];
}

function parseVariable(setting: string): [string, string] {
  const [name = '', ...rest] = setting.split('=');
  if (rest.length > 0 && VARIABLE_NAME.test(name)) return [name, rest.join('=')];
  throw new BridgeError('invalid_argument', '--env takes NAME=VALUE.', 'For example: --env NODE_ENV=test');
}

/** `allowed_workspaces` stops counting once `workspaces` exists, so its folders must move there. */
function carryOverAllowed({ config: { codex } }: Bridge): Change[] {
  if (codex.workspaces) return [];
  return [
    { key: ['codex', 'workspaces'], value: codex.allowed_workspaces.map((path) => ({ path })) },
    { key: ['codex', 'allowed_workspaces'], value: undefined },
  ];
}

function addToHands(bridge: Bridge, path: string, name: string | undefined): Change[] {
  const taken = bridge.config.hands.workspaces.map((workspace) => workspace.name.toLowerCase());
  const index = listGrants(bridge, 'hands').findIndex((grant) => grant.path === path);
  if (index >= 0) return name === undefined ? [] : [{ key: ['hands', 'workspaces', index, 'name'], value: name }];
  return [
    // Only the first folder switches Hands on. If it has folders and is off, the owner chose that.
    ...(taken.length === 0 ? [{ key: ['hands', 'enabled'], value: true }] : []),
    { key: ['hands', 'workspaces', -1], value: { name: name ?? freeName(path, taken), path } },
  ];
}

function freeName(path: string, taken: string[]): string {
  const unaccented = basename(path).normalize('NFKD').replace(/\p{M}/gu, '');
  const stem = (unaccented.match(/[A-Za-z0-9]+/g) ?? ['workspace']).join('-').slice(0, 56);
  let name = stem;
  for (let number = 2; taken.includes(name.toLowerCase()); number++) name = `${stem}-${number}`;
  return name;
}
