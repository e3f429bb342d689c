// Codex, Hands and OpenCode each have a list of folders in the config. The owner sees one.
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { checkCodexMayWrite, codexPolicies } from '../../core/agents/codex/policy.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { configuredPath } from '../../core/base/config/load.js';
import { CODEX_MODES, VARIABLE_NAME } from '../../core/base/config/sections/codex.js';
import { BridgeError } from '../../core/base/errors.js';
import { expandTilde } from '../../core/base/home.js';
import { isWithin, realPath } from '../../core/base/paths.js';
import { type Change, editConfig } from '../../core/os/edit-config.js';
import { protectionOf } from '../../core/workspace/owner-protection.js';
import { compileProtection } from '../../core/workspace/protection.js';
import { resolveWorkspace } from '../../core/workspace/workspace.js';

/** `codex` holds the modes that Codex may use there, and `hands` the name under which Hands reads it. */
export type Workspace = { path: string; exists: boolean; codex: string[]; hands: string | null; opencode: boolean };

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

export function listWorkspaces(bridge: Bridge): Workspace[] {
  const { codex, hands, opencode } = foldersOf(bridge);
  return [...new Set([...codex, ...hands, ...opencode])].map((path) => ({
    path,
    exists: resolveWorkspace(path) !== undefined,
    codex: codexPolicies(bridge)[codex.indexOf(path)]?.modes ?? [],
    hands: bridge.config.hands.workspaces[hands.indexOf(path)]?.name ?? null,
    opencode: opencode.includes(path),
  }));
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
  if (write) checkCodexMayWrite(bridge.home, path);
  return path;
}

/** `workspace add .` in a new terminal is an easy slip. */
export function breadthWarning(path: string): string | undefined {
  if (!isWithin(path, realPath(homedir()))) return undefined;
  return `${path} holds all your files, and clients can read any that is not protected.`;
}

/** Takes a folder, given by its path or its Hands name, away from every agent. Returns its path. */
export function removeWorkspace(bridge: Bridge, folderOrName: string): string {
  const all = listWorkspaces(bridge);
  const asked = realPath(resolve(expandTilde(folderOrName)));
  const path = (all.find((known) => known.path === asked) ?? all.find(({ hands }) => hands === folderOrName))?.path;
  if (!path) throw new BridgeError('not_found', `"${folderOrName}" is no workspace.`, 'See `bridge workspace list`.');
  editConfig(bridge.home, () => removalOf(bridge, path));
  return path;
}

function removalOf(bridge: Bridge, path: string): Change[] {
  const { codex, hands, opencode } = foldersOf(bridge);
  const drop = (list: string[], folders: string[]): Change[] =>
    folders
      .flatMap((folder, index) => (folder === path ? [{ key: [...list, index], value: undefined }] : []))
      .reverse();
  // These two may not be on with no folder.
  const switchOff = (section: string[], folders: string[]): Change[] =>
    folders.length > 0 && folders.every((folder) => folder === path)
      ? [{ key: [...section, 'enabled'], value: false }]
      : [];
  return [
    ...drop(['codex', bridge.config.codex.workspaces ? 'workspaces' : 'allowed_workspaces'], codex),
    ...drop(['hands', 'workspaces'], hands),
    ...switchOff(['hands'], hands),
    ...drop(['opencode', 'execution', 'allowed_workspaces'], opencode),
    ...switchOff(['opencode', 'execution'], opencode),
  ];
}

function addToCodex(bridge: Bridge, path: string, { write, network, env = [] }: WorkspaceRequest): Change[] {
  const folders = foldersOf(bridge).codex;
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
  const index = foldersOf(bridge).hands.indexOf(path);
  if (index >= 0) return name === undefined ? [] : [{ key: ['hands', 'workspaces', index, 'name'], value: name }];
  return [
    // An owner who has folders and switched Hands off meant it.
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

/** Real paths, in the order of the config. */
function foldersOf(bridge: Bridge): { codex: string[]; hands: string[]; opencode: string[] } {
  const real = (path: string): string => realPath(configuredPath(bridge.home, path));
  return {
    codex: codexPolicies(bridge).map(({ path }) => path),
    hands: bridge.config.hands.workspaces.map(({ path }) => real(path)),
    opencode: bridge.config.opencode.execution.allowed_workspaces.map(real),
  };
}
