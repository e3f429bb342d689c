// The clients that keep their servers in a JSON file.

import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { editJson, parseJsonSettings } from '../../../core/base/config/edit-json.js';
import { readSettingsFile } from '../../../core/base/config/settings-file.js';
import { writeSettingsFile } from '../../../core/base/config/write-file.js';
import { BridgeError } from '../../../core/base/errors.js';
import { dig, isObject, type JsonObject } from '../../../core/base/text/json.js';
import { MIB } from '../../../core/base/text/sizes.js';
import { userConfigFolder } from '../../../core/os/places.js';
import { findOnPath } from '../../../core/os/search-path.js';
import { windowsFolder } from '../../../core/os/wsl.js';
import { type Client, SERVER_NAME, TOOL_TIMEOUT_SECONDS } from '../client.js';
import { runClientCli } from './own-cli.js';

/** For clients that give up on a call after 60 s, and have no setting for that. */
export const SHORT_WAITS: string[] = ['--max-wait', '50'];

const MAX_FILE_BYTES = 64 * MIB;

/** `placeIn` gives the key under which the file's settings list the servers. */
export function jsonClientAt(placeIn: (settings: JsonObject) => string[]): Omit<Client, 'title' | 'locate'> {
  return {
    isInstalled: ({ file }) => existsSync(dirname(file)),

    entry: (launch, existing) => ({ ...existing, ...launch, args: [...launch.args, ...SHORT_WAITS] }),

    format: (entry) => editJson('', [{ key: [...placeIn({}), SERVER_NAME], value: entry }], 'The entry'),

    read({ file }) {
      const settings = parseJsonSettings(readClientFile(file), file);
      const entry = dig(settings, ...placeIn(settings), SERVER_NAME);
      return isObject(entry) ? entry : undefined;
    },

    async write({ file }, entry) {
      const text = readClientFile(file);
      const key = [...placeIn(parseJsonSettings(text, file)), SERVER_NAME];
      writeSettingsFile(file, editJson(text, [{ key, value: entry }], file));
    },
  };
}

const jsonClient = jsonClientAt(() => ['mcpServers']);

export const claudeCode: Client = {
  ...jsonClient,
  title: 'Claude Code',

  locate: async (project) => ({
    file: project ? join(project, '.mcp.json') : join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json'),
    windows: false,
  }),

  isInstalled: () => findOnPath('claude') !== undefined,

  entry: (launch, existing) => ({ type: 'stdio', timeout: TOOL_TIMEOUT_SECONDS * 1000, ...existing, ...launch }),

  async write(target, entry) {
    const program = findOnPath('claude');
    const { file } = await this.locate(target.project);
    // Edit the file to replace an entry: Claude Code's CLI cannot, and would put the owner's added keys in its argv.
    const replaces = entry && this.read(target);
    if (!program || file !== target.file || replaces) return jsonClient.write(target, entry);
    const scope = ['--scope', target.project ? 'project' : 'user', SERVER_NAME];
    const args = entry ? ['add-json', ...scope, JSON.stringify(entry)] : ['remove', ...scope];
    await runClientCli(program, args, target.project ?? undefined);
  },
};

export const claudeDesktop: Client = {
  ...jsonClient,
  title: 'Claude Desktop',

  async locate(project) {
    if (project)
      throw new BridgeError('usage', 'Claude Desktop has no settings for a project.', 'Leave --project out.');
    const roaming = (await packagedRoaming()) ?? (await windowsFolder('APPDATA'));
    const file = join(roaming ?? userConfigFolder(), 'Claude/claude_desktop_config.json');
    return { file, windows: roaming !== undefined };
  },
};

export const cursor: Client = {
  ...jsonClient,
  title: 'Cursor',

  async locate(project) {
    // Cursor opens a WSL project through its server inside WSL, so a project's entry is a Linux command.
    const profile = project ? undefined : await windowsFolder('USERPROFILE');
    return { file: join(project ?? profile ?? homedir(), '.cursor/mcp.json'), windows: profile !== undefined };
  },
};

export const gemini: Client = {
  ...jsonClient,
  title: 'Gemini CLI',
  caveat: 'It starts servers only in folders that you trust.',

  locate: async (project) => ({
    file: join(project ?? (process.env.GEMINI_CLI_HOME || homedir()), '.gemini/settings.json'),
    windows: false,
  }),

  isInstalled: () => findOnPath('gemini') !== undefined,

  // It waits ten minutes for a call.
  entry: (launch, existing) => ({ ...existing, ...launch }),
};

export const vscode: Client = {
  ...jsonClientAt(() => ['servers']),
  title: 'VS Code',

  async locate(project) {
    // Under WSL, a project's entry is started inside WSL, and the user's by VS Code on Windows.
    if (project) return { file: join(project, '.vscode/mcp.json'), windows: false };
    const roaming = await windowsFolder('APPDATA');
    return { file: join(roaming ?? userConfigFolder(), 'Code/User/mcp.json'), windows: roaming !== undefined };
  },

  entry: (launch, existing) => ({ type: 'stdio', ...jsonClient.entry(launch, existing) }),
};

/** Claude Desktop's MSIX package reads a private copy of %APPDATA%. */
async function packagedRoaming(): Promise<string | undefined> {
  const local = await windowsFolder('LOCALAPPDATA');
  const packages = local && join(local, 'Packages');
  if (!packages || !existsSync(packages)) return undefined;
  const name = readdirSync(packages).find((entry) => entry.startsWith('Claude_'));
  return name && join(packages, name, 'LocalCache/Roaming');
}

/** Claude Code keeps its history in the same file, which can grow large. */
function readClientFile(file: string): string {
  return readSettingsFile(file, MAX_FILE_BYTES) ?? '';
}
