import { isDeepStrictEqual } from 'node:util';
import { BridgeError } from '../../../core/base/errors.js';
import type { Home } from '../../../core/base/home.js';
import { isObject, type JsonObject, sortKeys } from '../../../core/base/text/json.js';
import { whileEditing } from '../../../core/os/flock.js';
import { type LaunchLine, launchLine } from '../../../core/os/launch-line.js';
import { FULL_PATH_VARIABLE } from '../../../core/os/search-path.js';
import { fromWindows } from '../../../core/os/wsl.js';
import { backUp } from '../backup.js';
import { CLIENT_NAMES, type Client, type ClientName, SERVER_NAME, type Target } from '../client.js';
import { fingerprint, readInstalled, updateInstalled } from '../installed.js';
import { codex } from './codex.js';
import { claudeCode, claudeDesktop, cursor, gemini, vscode } from './json-clients.js';
import { opencode } from './opencode.js';

export const CLIENTS: Record<ClientName, Client> = {
  codex,
  'claude-code': claudeCode,
  'claude-desktop': claudeDesktop,
  cursor,
  gemini,
  opencode,
  vscode,
};

/** A project's file may come from anybody, so most clients ask their user before they run what it names. */
export const PROJECT_CONSENT: Partial<Record<ClientName, string>> = {
  codex: "It ignores a project's entry until you trust the project.",
  'claude-code': "It holds a project's entry until you approve it, at its prompt or under /mcp.",
  cursor: "It may hold a project's entry until you switch it on in its MCP settings.",
  gemini: "It ignores a project's entry until you trust the folder.",
  opencode: "It starts a project's entry without asking.",
  vscode: "It holds a project's entry until you trust it.",
};

export type ClientChange = Target & { changed: boolean; backup: string | null };

export async function locateClient(client: ClientName, project: string | null = null): Promise<Target> {
  return { client, project, ...(await CLIENTS[client].locate(project)) };
}

/** Writes the bridge's entry. Anything that the owner added to an earlier entry, such as a variable, is kept. */
export function connectClient(home: Home, target: Target): Promise<ClientChange> {
  return whileEditing(target.file, async () => {
    const existing = CLIENTS[target.client].read(target);
    if (existing && !homeOf(existing)) {
      const message = `${target.file} already has a server named ${SERVER_NAME} that this program did not add.`;
      throw new BridgeError('conflict', message, 'Rename or remove that entry, then connect again.');
    }
    const entry = entryFor(home, target, existing);
    const changed = !isDeepStrictEqual(sortKeys(entry), sortKeys(existing));
    const backup = changed ? await write(home, target, entry) : null;
    remember(home, target, launchOf(entry));
    return { ...target, changed, backup };
  });
}

/** What the owner must still do before the client starts the bridge. */
export function nextStep({ client, project }: Target): string {
  const { title, caveat } = CLIENTS[client];
  if (project) return `Restart ${title} in that folder. ${PROJECT_CONSENT[client]}`;
  return `Restart ${title}, so that it reads the entry.${caveat ? ` ${caveat}` : ''}`;
}

/** Removes the bridge's entry, but only if that entry starts this home. */
export async function disconnectClient(home: Home, target: Target): Promise<ClientChange> {
  // Check before locking, since taking the lock would create the folder of a client that is not installed.
  const changed = registeredLaunch(home, target) !== undefined;
  const backup = changed ? await whileEditing(target.file, () => write(home, target, undefined)) : null;
  remember(home, target, undefined);
  return { ...target, changed, backup };
}

export function entryFor(home: Home, target: Target, existing: JsonObject = {}): JsonObject {
  const own = launchLine(home, 'serve');
  const launch = target.windows ? fromWindows(own) : own;
  // Drop the full PATH saved in the old entry, since it would override the new entry's PATH.
  const { [FULL_PATH_VARIABLE]: _outdated, ...kept } = launchOf(existing).env;
  return CLIENTS[target.client].entry({ ...launch, env: { ...kept, ...launch.env } }, existing);
}

/** The command in the client's settings that starts this home, if there is one. */
export function registeredLaunch(home: Home, target: Target): LaunchLine | undefined {
  const entry = CLIENTS[target.client].read(target);
  return entry && homeOf(entry) === home.root ? launchOf(entry) : undefined;
}

/** Every file that may hold an entry for this home: those that `connect` wrote, and each client's usual one. */
export async function knownTargets(home: Home): Promise<Target[]> {
  const recorded = readInstalled(home).connections.map(({ launch: _launch, ...target }) => target);
  const usual = await usualTargets();
  return [...recorded, ...usual.filter(({ file }) => !recorded.some((known) => known.file === file))];
}

/** Each client's default settings file. One that cannot be located, as when WSL cannot reach Windows, is left out. */
export async function usualTargets(): Promise<Target[]> {
  const results = await Promise.allSettled(CLIENT_NAMES.map((name) => locateClient(name)));
  return results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
}

async function write(home: Home, target: Target, entry: JsonObject | undefined): Promise<string | null> {
  const backup = backUp(home, target.file);
  await CLIENTS[target.client].write(target, entry);
  return backup;
}

function remember(home: Home, target: Target, launch: LaunchLine | undefined): void {
  updateInstalled(home, ({ connections }) => {
    const others = connections.filter(({ file }) => file !== target.file);
    return { connections: (launch ? [...others, { ...target, launch: fingerprint(launch) }] : others).sort(byFile) };
  });
}

function byFile(a: Target, b: Target): number {
  return a.file < b.file ? -1 : 1;
}

/** The home that an entry of ours serves; undefined for any other entry. */
function homeOf(entry: JsonObject): string | undefined {
  const { args } = launchOf(entry);
  return args.includes('serve') && args.includes('--home') ? args[args.indexOf('--home') + 1] : undefined;
}

/** OpenCode has the arguments in `command`, and its own name for `env`. */
function launchOf(entry: JsonObject): LaunchLine {
  const [command, ...args] = [entry.command, Array.isArray(entry.args) ? entry.args : []].flat();
  const env = entry.env ?? entry.environment;
  const variables = Object.entries(isObject(env) ? env : {}).map(([name, value]) => [name, String(value)]);
  return {
    command: String(command),
    args: args.map(String),
    env: Object.fromEntries(variables),
  };
}
