// The clients that keep their servers under `mcpServers` in a JSON file.

import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { editJson, parseJsonSettings } from '../../../core/base/config/edit-json.js';
import { readSettingsFile } from '../../../core/base/config/settings-file.js';
import { writeSettingsFile } from '../../../core/base/config/write-file.js';
import { BridgeError } from '../../../core/base/errors.js';
import { dig, isObject } from '../../../core/base/text/json.js';
import { MIB } from '../../../core/base/text/sizes.js';
import { userConfigFolder } from '../../../core/os/places.js';
import { findOnPath } from '../../../core/os/search-path.js';
import { windowsFolder } from '../../../core/os/wsl.js';
import { type Client, SERVER_NAME, TOOL_TIMEOUT_SECONDS } from '../client.js';
import { runClientCli } from './own-cli.js';

/** For clients that give up on a call after 60 s, and have no setting for that. */
const SHORT_WAITS = ['--max-wait', '50'];

const MAX_FILE_BYTES = 64 * MIB;

const jsonClient: Omit<Client, 'title' | 'locate'> = {
  isInstalled: ({ file }) => existsSync(dirname(file)),

  entry: (launch, existing) => ({ ...existing, ...launch, args: [...launch.args, ...SHORT_WAITS] }),

  format: (entry) => JSON.stringify({ mcpServers: { [SERVER_NAME]: entry } }, null, 2),

  read({ file }) {
    const entry = dig(parseJsonSettings(readClientFile(file), file), 'mcpServers', SERVER_NAME);
    return isObject(entry) ? entry : undefined;
  },

  async write({ file }, entry) {
    const change = { key: ['mcpServers', SERVER_NAME], value: entry };
    writeSettingsFile(file, editJson(readClientFile(file), [change], file));
  },
};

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
