import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse, stringify } from 'smol-toml';
import { locateCodexHome, readOwnerSettings } from '../../../core/agents/codex/owner-settings.js';
import { readSettingsFile } from '../../../core/base/config/settings-file.js';
import { parseToml } from '../../../core/base/config/toml.js';
import { writeSettingsFile } from '../../../core/base/config/write-file.js';
import { BridgeError } from '../../../core/base/errors.js';
import { dig, digString, isObject, type JsonObject } from '../../../core/base/text/json.js';
import { basicEnvironment } from '../../../core/os/environment.js';
import { findOnPath } from '../../../core/os/search-path.js';
import { type Client, SERVER_NAME, TOOL_TIMEOUT_SECONDS } from '../client.js';
import { runClientCli } from './own-cli.js';

const OUR_HEADER = new RegExp(`^\\s*\\[\\s*mcp_servers\\s*\\.\\s*["']?${SERVER_NAME}["']?\\s*[.\\]]`);

export const codex: Client = {
  title: 'Codex',

  locate: async (project) => ({
    file: join(project ? join(project, '.codex') : locateCodexHome(), 'config.toml'),
    windows: false,
  }),

  isInstalled: () => findOnPath('codex') !== undefined,

  entry: (launch, existing) => ({
    ...existing,
    ...launch,
    tool_timeout_sec: Math.max(TOOL_TIMEOUT_SECONDS, Number(existing.tool_timeout_sec) || 0),
    env_vars: [...new Set([...(Array.isArray(existing.env_vars) ? existing.env_vars : []), ...providerVariables()])],
  }),

  format: (entry) => stringify({ mcp_servers: { [SERVER_NAME]: entry } }).trim(),

  read({ file }) {
    const entry = dig(parseToml(readSettingsFile(file) ?? '', file), 'mcp_servers', SERVER_NAME);
    return isObject(entry) ? entry : undefined;
  },

  // We edit the file too, since `codex mcp` cannot write a project's entry, a timeout or variables to pass on.
  async write({ file, project }, entry) {
    const edited = (): string => withEntry(readSettingsFile(file) ?? '', entry, file);
    const program = project ? null : findOnPath('codex');
    if (program && dirname(file) === locateCodexHome()) {
      // Try our edit first, so that a file we cannot edit is refused before `codex mcp` writes half an entry.
      if (entry) edited();
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      const line = [entry?.command, entry?.args].flat().map(String);
      await runClientCli(program, entry ? ['add', SERVER_NAME, '--', ...line] : ['remove', SERVER_NAME]);
    }
    writeSettingsFile(file, edited());
  },
};

/** The variables that Codex jobs need to reach their provider. Codex passes a server only those in its entry. */
function providerVariables(): string[] {
  const { settings, env } = readOwnerSettings(locateCodexHome());
  const [provider] = Object.values(settings.model_providers ?? {});
  const basic = Object.keys(basicEnvironment());
  const inUse = Object.keys(env).filter(
    (name) => name in process.env && !basic.includes(name) && name !== 'CODEX_HOME',
  );
  const key = digString(provider, 'env_key') ?? 'OPENAI_API_KEY';
  return [...new Set([key, 'CODEX_API_KEY', ...inUse])].sort();
}

/** Replaces the bridge's TOML tables, and parses the result to check that nothing else changed. */
function withEntry(text: string, entry: JsonObject | undefined, file: string): string {
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  let ours = false;
  const kept = text.split(/\r?\n/).filter((line) => {
    if (/^\s*\[/.test(line)) ours = OUR_HEADER.test(line);
    return !ours || /^\s*#/.test(line);
  });
  const blocks = [kept.join('\n').trimEnd(), entry && codex.format(entry)].filter(Boolean);
  const edited = blocks.map((block) => `${block}\n`).join('\n');

  const { mcp_servers: servers, ...rest } = parseToml(text, file);
  const wanted = { ...rest, mcp_servers: { ...(servers as JsonObject), [SERVER_NAME]: entry } };
  if (readsAs(edited, wanted)) return edited.replaceAll('\n', newline);
  const message = `${file} lists its MCP servers in a form that cannot be edited safely.`;
  throw new BridgeError('config_invalid', message, 'Add --print, and paste the entry by hand.');
}

function readsAs(text: string, wanted: JsonObject): boolean {
  try {
    return isDeepStrictEqual(parse(stringify({ mcp_servers: {}, ...parse(text) })), parse(stringify(wanted)));
  } catch {
    return false;
  }
}
