import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, it } from 'vitest';
import { locateHome } from '../../../src/core/base/home.js';
import { clientChecks } from '../../../src/owner/doctor/clients.js';
import { connectClient, disconnectClient, locateClient } from '../../../src/owner/setup/clients/connect.js';
import { LAUNCHER } from '../../support/cli.js';
import { CODEX, writeCodexConfig } from '../../support/codex.js';
import { freePort } from '../../support/loopback.js';
import { scratch } from '../../support/scratch.js';
import { newOwner } from './owner.js';

const serveLine = (owner) => [LAUNCHER, 'serve', '--home', owner.home];

it("says where the owner keeps Rust's and Go's files, which drafts need", async () => {
  const env = { RUSTUP_HOME: '/opt/rustup', CARGO_HOME: '/opt/cargo', GOPATH: '/opt/a:/opt/b', GOMODCACHE: '/opt/mod' };
  const { stdout } = await newOwner({ env }).run(['connect', 'cursor', '--print']);
  for (const [name, value] of Object.entries(env)) expect(stdout).toContain(`"${name}": "${value}"`);
});

describe('connect codex', () => {
  it("is read back by real Codex, keeps the owner's additions, and is removed without a trace", async () => {
    const owner = newOwner({ env: writeCodexConfig(scratch(), `http://127.0.0.1:${await freePort()}/v1`) });
    owner.link('codex', CODEX);
    const file = join(owner.env.CODEX_HOME, 'config.toml');
    const original = `# mine\n${readFileSync(file, 'utf8')}# other\n[mcp_servers.other]\ncommand = "x" # kept\n`;
    writeFileSync(file, original);
    const { home } = owner.enter();
    const target = await locateClient('codex');

    const { backup } = await connectClient(home, target);
    expect(readFileSync(backup, 'utf8')).toBe(original);
    expect((await connectClient(home, target)).changed).toBe(false);
    writeFileSync(
      file,
      readFileSync(file, 'utf8').replace('tool_timeout_sec = 150', 'disabled_tools = ["hands_read"]'),
    );
    await connectClient(home, target);
    const listed = await execa(CODEX, ['mcp', 'get', 'bridge', '--json'], { env: owner.env, extendEnv: false });
    expect(JSON.parse(listed.stdout)).toMatchObject({
      tool_timeout_sec: 150,
      disabled_tools: ['hands_read'],
      transport: { command: process.execPath, args: serveLine(owner), env: { CODEX_HOME: owner.env.CODEX_HOME } },
    });

    await disconnectClient(home, target);
    expect(readFileSync(file, 'utf8')).toBe(original);
  });

  it("edits a project's file, with its line ends", async () => {
    const owner = newOwner({ files: { 'app/.codex/config.toml': '# team\r\nmodel = "m"\r\n' } });
    await owner.run(['connect', 'codex', '--project'], { cwd: join(owner.user, 'app') });
    const text = owner.read('app/.codex/config.toml');
    expect(text).toMatch(/^# team\r\nmodel = "m"\r\n\r\n\[mcp_servers.bridge\]\r\n/);
    expect(parseToml(text).mcp_servers.bridge.args).toEqual(serveLine(owner));
  });

  it('refuses a file in which a new table would change something else', async () => {
    const text = 'mcp_servers = { other = { command = "x" } }\n';
    const owner = newOwner({ files: { '.codex/config.toml': text } });
    const { home } = owner.enter();
    await expect(connectClient(home, await locateClient('codex'))).rejects.toThrow('cannot be edited safely');
    expect(owner.read('.codex/config.toml')).toBe(text);
  });
});

it.each([
  ['claude-code', 'until you approve it'],
  ['codex', 'until you trust the project'],
  ['cursor', 'until you switch it on'],
])("says that %s does not start a project's entry unasked", async (client, condition) => {
  const owner = newOwner({ files: { 'app/a': '' } });
  const connect = async () =>
    (await owner.run(['connect', client, '--project'], { cwd: join(owner.user, 'app') })).stdout;
  for (const said of [await connect(), await connect()]) {
    expect(said).toContain(condition);
    expect(said).not.toMatch(/connected/i);
  }
  expect(await clientChecks(owner.enter())).toMatchObject([{ detail: expect.stringContaining(condition) }]);
});

describe('connect, for clients with a JSON file', () => {
  it.each([
    ['cursor', '.cursor/mcp.json', 'mcpServers'],
    ['claude-desktop', '.config/Claude/claude_desktop_config.json', 'mcpServers'],
    ['claude-code', '.claude.json', 'mcpServers'],
    ['gemini', '.gemini/settings.json', 'mcpServers'],
    ['opencode', '.config/opencode/opencode.jsonc', 'mcp'],
    ['vscode', '.config/Code/User/mcp.json', 'servers'],
  ])('%s keeps its comments and other servers', async (client, file, key) => {
    const original = `{\n  "${key}": {\n    // mine\n    "other": {\n      "command": "x"\n    }\n  }\n}\n`;
    const owner = newOwner({ files: { [file]: original } });
    const bridge = owner.enter();
    const target = await locateClient(client);
    await connectClient(bridge.home, target);
    expect(Object.keys(parseJsonc(owner.read(file))[key])).toEqual(['bridge', 'other']);
    expect(await clientChecks(bridge)).toMatchObject([{ status: 'PASS', detail: 'Handshake done, 27 tools' }]);

    expect((await disconnectClient(locateHome(scratch()), target)).changed).toBe(false);
    await disconnectClient(bridge.home, target);
    expect(owner.read(file)).toBe(original);
  });

  it("puts OpenCode 2's entry beside its other servers, and keeps the owner's variables", async () => {
    const file = '.config/opencode/opencode.json';
    const owner = newOwner({ files: { [file]: '{"mcp":{"servers":{}}}' } });
    const [{ home }, target] = [owner.enter(), await locateClient('opencode')];
    await connectClient(home, target);
    writeFileSync(target.file, owner.read(file).replace('"PATH"', '"MINE": "1", "PATH"'));
    expect((await connectClient(home, target)).changed).toBe(false);
    expect(JSON.parse(owner.read(file)).mcp.servers.bridge).toMatchObject({
      command: [process.execPath, ...serveLine(owner), '--max-wait', '50'],
      environment: { MINE: '1' },
    });
  });

  it('prints an entry whose waits end before the client gives up, and writes nothing', async () => {
    const owner = newOwner();
    const { mcpServers } = (await owner.run(['connect', 'cursor', '--print'])).json();
    expect(mcpServers.bridge.args).toEqual([...serveLine(owner), '--max-wait', '50']);
    expect(owner.read('.cursor/mcp.json')).toBeUndefined();
  });

  it.each(
    [
      ['{"mcpServers": {"bridge": {"command": "theirs"}}}', 'did not add'],
      ['{\n"mcpServers": {', 'at line 2'],
      [`{}${' '.repeat(64 * 1024 * 1024)}`, 'at most 64 MiB'],
    ].map(([text, message]) => [message, text]),
  )('leaves the file alone when it must say "%s"', async (message, text) => {
    const owner = newOwner({ files: { '.cursor/mcp.json': text } });
    const { home } = owner.enter();
    await expect(connectClient(home, await locateClient('cursor'))).rejects.toThrow(message);
    expect(owner.read('.cursor/mcp.json') === text).toBe(true);
  });

  it("goes through Claude Code's own command where it is installed", async () => {
    const owner = newOwner();
    owner.script('claude', `printf '%s\\n' "$@" > "$HOME/claude-args"`);
    await connectClient(owner.enter().home, await locateClient('claude-code'));
    const args = owner.read('claude-args').trim().split('\n');
    expect(args.slice(0, 5)).toEqual(['mcp', 'add-json', '--scope', 'user', 'bridge']);
    expect(JSON.parse(args[5])).toMatchObject({ type: 'stdio', args: serveLine(owner), timeout: 150_000 });
  });

  it("keeps a key that the owner added to an entry out of arguments and of the bridge's record", async () => {
    const owner = newOwner();
    const bridge = { command: 'old', args: serveLine(owner), env: { ACME_KEY: 'acme-secret' } };
    writeFileSync(join(owner.user, '.claude.json'), JSON.stringify({ mcpServers: { bridge } }));
    owner.script('claude', `echo "$@" >> "$HOME/claude-args"`);
    await connectClient(owner.enter().home, await locateClient('claude-code'));
    expect(JSON.parse(owner.read('.claude.json')).mcpServers.bridge).toMatchObject({
      ...bridge,
      command: process.execPath,
    });
    expect(`${owner.read('claude-args')}${owner.read('.hermes-bridge/state/setup.json')}`).not.toContain('acme-secret');
  });

  it('asks a person which client, and tells a script to name one', async () => {
    const owner = newOwner();
    expect(await owner.run(['connect'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('Name one of') });
    const terminal = owner.terminal(['connect', '--print']);
    await terminal.waitFor('ChatGPT');
    terminal.type('\r');
    expect([await terminal.exited, terminal.output()]).toEqual([0, expect.stringContaining('[mcp_servers.bridge]')]);
  });

  it('gives a Windows client a wsl.exe line, in the file that its package reads', async () => {
    const owner = newOwner({ env: { WSL_DISTRO_NAME: 'Ubuntu-24.04' } });
    const windows = join(owner.folder, 'c/Users/Zoë');
    mkdirSync(join(windows, 'LOCALAPPDATA/Packages/Claude_abc'), { recursive: true });
    mkdirSync(join(windows, 'USERPROFILE'));
    const echo = "process.stdout.write('C:\\\\Users\\\\Zoë\\\\' + process.argv[1].slice(1, -1) + '\\r\\n', 'utf16le')";
    owner.script('cmd.exe', `exec node -e "${echo.replaceAll('\\', '\\\\')}" "$5"`);
    owner.script('wslpath', `case "$2" in *Zoë*) echo "${windows}/\${2##*\\\\}" ;; esac`);
    const bridge = owner.enter();

    const { file } = await connectClient(bridge.home, await locateClient('claude-desktop'));
    const packaged = 'LOCALAPPDATA/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json';
    expect(file).toBe(join(windows, packaged));
    const { command, args } = JSON.parse(readFileSync(file, 'utf8')).mcpServers.bridge;
    expect([command, ...args.slice(0, 4)]).toEqual([
      'wsl.exe',
      '--distribution',
      'Ubuntu-24.04',
      '--exec',
      '/usr/bin/env',
    ]);
    expect(await clientChecks(bridge)).toMatchObject([{ name: 'Claude Desktop client', status: 'PASS' }]);
  });
});
