// `bridge workspace allow|share`: what a workspace's sandboxed jobs get besides their copy.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { workspaceEntries } from '../../core/agents/drafts/settings.js';
import { checkSharedPath } from '../../core/agents/drafts/view.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { configuredPath } from '../../core/base/config/load.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { VARIABLE_NAME } from '../../core/base/config/sections/codex.js';
import { BridgeError } from '../../core/base/errors.js';
import { expandTilde } from '../../core/base/home.js';
import { isWithin, realPath } from '../../core/base/paths.js';
import { CREDENTIAL_NAME } from '../../core/jobs/relay/secrets.js';
import { type Change, editConfig } from '../../core/os/edit-config.js';
import { parseHostPattern } from '../../core/os/sandbox/hosts.js';
import { grantFor, listGrants } from '../../core/workspace/grants.js';
import { protectionOf } from '../../core/workspace/owner-protection.js';
import { compileProtection } from '../../core/workspace/protection.js';
import { resolveWorkspace } from '../../core/workspace/workspace.js';

const LISTS = ['allowed_hosts', 'shared_paths', 'shared_variables'] as const;

type List = (typeof LISTS)[number];

type Items = Partial<Record<List, string[]>>;

/** One entry of `jobs.workspaces`, with its real path. Variables are only named. */
export type WorkspaceExtras = { path: string } & Record<List, string[]>;

export function listExtras(bridge: Bridge): WorkspaceExtras[] {
  return workspaceEntries(bridge).map((entry) => ({
    ...entry,
    shared_variables: entry.shared_variables.map(variableName),
  }));
}

export function allowHosts(bridge: Bridge, folder: string, hosts: string[]): void {
  give(bridge, folder, { allowed_hosts: hosts.map(parseHostPattern) });
}

export function disallowHosts(bridge: Bridge, folder: string, hosts: string[]): void {
  takeBack(bridge, folder, { allowed_hosts: hosts.map(parseHostPattern) });
}

/** Each variable is NAME or NAME=VALUE. Returns those of the paths and variables that are named like a secret. */
export function share(bridge: Bridge, folder: string, paths: string[], variables: string[]): string[] {
  const items = {
    shared_paths: paths.map((path) => checkPath(bridge, path)),
    shared_variables: variables.map(checkVariable),
  };
  give(bridge, folder, items);
  return secretsAmong(bridge, items);
}

export function unshare(bridge: Bridge, folder: string, paths: string[], variables: string[]): void {
  takeBack(bridge, folder, { shared_paths: paths.map(absolute), shared_variables: variables });
}

/** Goes by names alone, and does not look into a shared folder. */
export function secretsAmong(bridge: Bridge, { shared_paths = [], shared_variables = [] }: Items): string[] {
  const isProtected = compileProtection(protectionOf(bridge));
  const paths = shared_paths.map((path) => configuredPath(bridge.home, path));
  return [
    ...paths.filter((path) => [path, realPath(path)].some((name) => isProtected('/', name.slice(1)))),
    ...shared_variables.map(variableName).filter((name) => CREDENTIAL_NAME.test(name)),
  ];
}

/** Clears the entries at and below a workspace that is being removed, except those of a workspace inside it. */
export function removalOfExtras(bridge: Bridge, workspace: string): Change[] {
  const inner = listGrants(bridge, 'codex').filter(({ path }) => path !== workspace && isWithin(workspace, path));
  const changes = workspaceEntries(bridge).flatMap(({ path }, index) =>
    isWithin(workspace, path) && !grantFor(inner, path) ? { key: ['jobs', 'workspaces', index], value: undefined } : [],
  );
  return changes.toReversed();
}

function give(bridge: Bridge, folder: string, items: Items): void {
  const path = folderOf(bridge, folder);
  if (!resolveWorkspace(path) || !grantFor(listGrants(bridge, 'codex'), path)) {
    const add = ownerCommand(bridge.home, 'workspace', 'add', 'DIR', '--write');
    throw new BridgeError(
      'not_found',
      `"${folder}" is no workspace, and no folder in one.`,
      `Name one first, or add it: ${add}`,
    );
  }
  editConfig(bridge.home, () => {
    const entries = workspaceEntries(bridge);
    const found = entries.findIndex((entry) => entry.path === path);
    const key = ['jobs', 'workspaces', found < 0 ? entries.length : found];
    const lists = LISTS.filter((list) => items[list]?.length).map((list) => {
      const all = [...(entries[found]?.[list] ?? []), ...(items[list] ?? [])];
      const unique = new Map(all.map((item) => [identity(bridge, list, item), item]));
      return { key: [...key, list], value: [...unique.values()] };
    });
    return found < 0 ? [{ key: key.with(-1, -1), value: { path } }, ...lists] : lists;
  });
}

function takeBack(bridge: Bridge, folder: string, items: Items): void {
  const path = folderOf(bridge, folder);
  editConfig(bridge.home, () => {
    const entries = workspaceEntries(bridge);
    const isAmong = (list: List, item: string, others: string[] = []): boolean =>
      others.some((other) => identity(bridge, list, other) === identity(bridge, list, item));
    for (const list of LISTS) {
      const own = entries.flatMap((entry) => (entry.path === path ? entry[list] : []));
      const missing = items[list]?.find((item) => !isAmong(list, item, own));
      if (missing === undefined) continue;
      const message = `Nothing was changed: ${identity(bridge, list, missing)} is not listed for ${path}.`;
      throw new BridgeError('not_found', message, `See \`${ownerCommand(bridge.home, 'workspace', 'list')}\`.`);
    }
    const changes = entries.flatMap((entry, index): Change[] => {
      if (entry.path !== path) return [];
      const key = ['jobs', 'workspaces', index];
      const lists = LISTS.map((list) => {
        const kept = entry[list].filter((item) => !isAmong(list, item, items[list]));
        return { key: [...key, list], value: kept.length > 0 ? kept : undefined };
      });
      return lists.some(({ value }) => value) ? lists : [{ key, value: undefined }];
    });
    return changes.toReversed();
  });
}

/** As in `workspace remove`, a workspace's own path wins over another's name. */
function folderOf(bridge: Bridge, folderOrName: string): string {
  const path = realPath(absolute(folderOrName));
  const grants = listGrants(bridge);
  if (grants.some((grant) => grant.path === path)) return path;
  return grants.find(({ name }) => name === folderOrName)?.path ?? path;
}

/** Two items with the same identity are one: a new value of a variable replaces the old. */
function identity({ home }: Bridge, list: List, item: string): string {
  if (list === 'shared_paths') return configuredPath(home, item);
  return list === 'shared_variables' ? variableName(item) : item.toLowerCase();
}

function variableName(variable: string): string {
  return variable.replace(/=.*/s, '');
}

/** An empty argument, as from an unset shell variable, would otherwise mean the current folder. */
function absolute(path: string): string {
  if (path === '') throw new BridgeError('invalid_argument', 'A path is empty.', 'Write . for the current folder.');
  return resolve(expandTilde(path));
}

function checkPath(bridge: Bridge, asked: string): string {
  const path = absolute(asked);
  if (!existsSync(path)) {
    throw new BridgeError(
      'not_found',
      `There is no file or folder ${path}.`,
      'Check the path. A variable needs --env.',
    );
  }
  checkSharedPath(path, protectionOf(bridge));
  return path;
}

function checkVariable(variable: string): string {
  if (VARIABLE_NAME.test(variableName(variable))) return variable;
  throw new BridgeError('invalid_argument', '--env takes NAME or NAME=VALUE.', 'For example: --env NODE_ENV=test');
}
