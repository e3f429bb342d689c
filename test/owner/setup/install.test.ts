import { existsSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { hermesFiles } from '../../../src/core/base/config/hermes-files.js';
import { linkCommand, needsLink } from '../../../src/owner/setup/command-link.js';
import { greeting } from '../../../src/owner/setup/greeting.js';
import { switchOnApiServer, switchToManualApprovals } from '../../../src/owner/setup/install/hermes-edits.js';
import { survey } from '../../../src/owner/setup/install/survey.js';
import { applyRemovals, planUninstall } from '../../../src/owner/setup/install/uninstall.js';
import { LAUNCHER } from '../../support/cli.js';
import { CODEX, writeCodexConfig } from '../../support/codex.js';
import { HERMES, hermesMissing, writeHermesConfig } from '../../support/hermes.js';
import { freePort } from '../../support/loopback.js';
import { describeUnless } from '../../support/needs.js';
import { scratch } from '../../support/scratch.js';
import { startScriptedModel } from '../../support/scripted-model.js';
import { closeLater, withCodex } from '../../support/setups.js';
import { named, newOwner } from './owner.js';

const HERMES_YAML = '# my settings\nmodel:\n  default: some-model # the cheap one\n';

/** Hermes's files without Hermes. Nothing listens at its port. */
async function hermesAtRest() {
  const env = `# my keys\nOPENROUTER_API_KEY=mine\nAPI_SERVER_PORT=${await freePort()}\n`;
  return { '.hermes/.env': env, '.hermes/config.yaml': HERMES_YAML };
}

/** Every file below `folder` but the database, with its content and the time of its last write. */
function snapshot(folder: string) {
  const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  const files = paths.filter((path) => statSync(path).isFile() && !path.includes('sqlite'));
  return files.map((path) => [path, statSync(path).mtimeMs, readFileSync(path, 'utf8')]);
}

/** Has real Codex call a tool through its registered line, and returns what its model was told. */
async function callFromCodex(owner, model, tool: string, args: object) {
  // Unless a server is required, Codex waits only a moment for it before the first turn.
  const settings = ['default_tools_approval_mode="approve"', 'required=true', 'startup_timeout_sec=120'];
  const overrides = settings.flatMap((setting) => ['-c', `mcp_servers.bridge.${setting}`]);
  await execa(CODEX, ['exec', '--skip-git-repo-check', ...overrides, '-'], {
    input: `CALL:${tool} ${JSON.stringify(args)}`,
    env: owner.env,
    extendEnv: false,
    cwd: join(owner.user, 'app'),
  });
  const { input } = model.requestsWith(`CALL:${tool}`).at(-1).body;
  return JSON.stringify(input.filter(({ type }) => type === 'function_call_output'));
}

describeUnless(hermesMissing, 'from an empty home, with real Hermes and real Codex', () => {
  it('installs and connects, after which Codex gets an answer from Hermes', async () => {
    const model = await startScriptedModel();
    closeLater(model.close);
    const agents = scratch();
    const port = await freePort();
    const hermesEnv = writeHermesConfig(agents, model.url, { config: { approvals: { mode: 'smart', timeout: 60 } } });
    const owner = newOwner({ files: { 'app/a': '' }, env: { ...hermesEnv, ...writeCodexConfig(agents, model.url) } });
    owner.link('hermes', HERMES);
    owner.link('codex', CODEX);

    const flags = ['--yes', '--hermes-port', String(port), '--workspace', 'app', '--connect', 'none', '--json'];
    const installed = (await owner.run(['install', ...flags])).json();
    expect(installed.agents.flatMap(({ version }) => version ?? [])).toEqual([
      expect.stringContaining('v0.19.0'),
      expect.stringContaining('codex-cli'),
    ]);
    expect(named(installed.doctor.checks, 'Hermes')).toMatchObject({ status: 'WARN', fix: 'hermes gateway run' });
    expect(installed).toMatchObject({
      ok: true,
      next: ['Start Hermes: hermes gateway run', expect.stringContaining('Connect a client')],
    });
    expect((await owner.run(['connect', 'codex'])).stdout).toContain('Registered the bridge with Codex');

    const gateway = execa(HERMES, ['gateway', 'run'], { env: hermesEnv, extendEnv: false, cwd: agents, reject: false });
    closeLater(() => gateway.kill('SIGKILL') && gateway);
    const isUp = () => fetch(`http://127.0.0.1:${port}/health`).catch(() => undefined);
    await expect.poll(isUp, { timeout: 120_000, interval: 200 }).toBeDefined();

    const doctor = await owner.run(['doctor', '--json']);
    expect(doctor.json()).toMatchObject({ ok: true, authentication: 'verified', version: '0.19.0' });
    const remarks = doctor.json().checks.filter(({ status }) => status !== 'PASS');
    expect(remarks.map(({ name }) => name)).toEqual(['Command']);

    const task = { prompt: 'SAY:forty-two from Hermes', request_id: 'first', wait_seconds: 60 };
    const reply = await callFromCodex(owner, model, 'hermes_submit_task', task);
    expect(reply).toContain('completed');
    expect(reply).toContain('forty-two from Hermes');
  }, 300_000);

  it('keeps and uses the key and port that `hermes config set` wrote', async () => {
    const agents = scratch();
    const [key, port] = ['a-key-that-the-owner-chose', await freePort()];
    const env = writeHermesConfig(agents, `http://127.0.0.1:${await freePort()}/v1`);
    const hermes = (...args) => execa(HERMES, args, { env, extendEnv: false, cwd: agents, reject: false });
    await hermes('config', 'set', 'API_SERVER_KEY', key);
    await hermes('config', 'set', 'API_SERVER_PORT', String(port));
    expect(parse(readFileSync(join(env.HERMES_HOME, 'config.yaml'), 'utf8')).API_SERVER_KEY).toBe(key);

    const owner = newOwner({ env });
    await owner.run(['install', '--yes']);
    expect(readFileSync(join(env.HERMES_HOME, '.env'), 'utf8')).not.toContain('API_SERVER');
    const gateway = hermes('gateway', 'run');
    closeLater(() => gateway.kill('SIGKILL') && gateway);
    const ask = () => fetch(`http://127.0.0.1:${port}/v1/models`, { headers: { authorization: `Bearer ${key}` } });
    await expect.poll(async () => (await ask()).status, { timeout: 120_000, interval: 200 }).toBe(200);
    expect((await owner.run(['doctor', '--json'])).json()).toMatchObject({ ok: true, authentication: 'verified' });
  }, 300_000);
});

describe('a Codex job that Codex starts through its registered line', () => {
  it("finds the owner's Codex home and the key of their provider", async () => {
    const model = await startScriptedModel();
    closeLater(model.close);
    const provider = { name: 'scripted', base_url: model.url, wire_api: 'responses', env_key: 'ACME_KEY' };
    const config = { model_providers: { scripted: provider } };
    const env = { ...writeCodexConfig(scratch(), model.url, { config }), ACME_KEY: 'acme-secret' };
    const owner = newOwner({ files: { 'app/a': '' }, env });
    const workspace = join(owner.user, 'app');
    owner.link('codex', CODEX);
    await owner.run(['install', '--yes', '--workspace', workspace]);
    expect(readFileSync(join(env.CODEX_HOME, 'config.toml'), 'utf8')).not.toContain('acme-secret');

    const task = { prompt: 'SAY:inner answer', workspace, wait_seconds: 60 };
    const reply = await callFromCodex(owner, model, 'codex_submit_task', task);
    expect(reply).toContain('inner answer');
  });
});

describe('bridge install', () => {
  it('is answered on a terminal', async () => {
    const owner = newOwner({ files: { ...(await hermesAtRest()), 'app/a': '', '.cursor/mcp.json': '{}' } });
    const terminal = owner.terminal(['install']);
    await terminal.waitFor('It is no sandbox');
    for (const [question, answer] of [
      ['Which tools should clients get', '\x1b[A\r'],
      ["Switch on Hermes's API server", 'y'],
      ['Have Hermes ask you', 'n'],
      ['A folder that clients may use', 'ap\r'],
      ['"ap" is not a folder', 'p\r'],
      ['May Codex change files', 'y'],
      ['Another folder', '~\r'],
      ['holds all your files', '\r'],
      ['Another folder', '\r'],
      ['Connect Cursor', '\r'],
      ['Add the `bridge` command', 'n'],
      ['Set up a web page', 'n'],
      ['through the ntfy app', '\r'],
    ]) {
      await terminal.waitFor(question);
      terminal.type(answer);
    }
    expect(await terminal.exited).toBe(0);
    expect(terminal.output()).toMatch(/PASS +Cursor client +Handshake done, 27 tools/);
    expect(terminal.output()).toContain('Next:\n  1. Start Hermes: hermes gateway run\n  2. Restart Cursor, and ask');
    expect(owner.read('.hermes/.env')).toMatch(/^API_SERVER_KEY=[0-9a-f]{64}$/m);
    expect(owner.read('.hermes/config.yaml')).toBe(HERMES_YAML);
    expect(owner.config().codex.workspaces).toEqual([
      { path: join(owner.user, 'app'), modes: ['read-only', 'workspace-write'] },
    ]);
  });

  it('takes over a key from config.yaml that an empty one in .env hides', () => {
    const key = 'a-key-that-the-owner-chose';
    const owner = newOwner({
      files: { '.hermes/.env': 'API_SERVER_KEY=\n', '.hermes/config.yaml': `API_SERVER_KEY: ${key}\n` },
    });
    const { home, config } = owner.enter();
    switchOnApiServer(home, hermesFiles(home, config));
    expect(owner.read('.hermes/.env')).toContain(`API_SERVER_KEY=${key}\n`);
  });

  it('changes nothing after Ctrl-C', async () => {
    const owner = newOwner({ files: await hermesAtRest() });
    const before = snapshot(owner.user);
    const terminal = owner.terminal(['install']);
    await terminal.waitFor('Which tools should clients get');
    terminal.type('\x1b[A\r');
    await terminal.waitFor("Switch on Hermes's API server");
    terminal.type('y');
    await terminal.waitFor('Have Hermes ask you');
    terminal.type('\x03');
    expect(await terminal.exited).toBe(1);
    expect(snapshot(owner.user)).toEqual(before);
  });

  it("touches no other program's files without a terminal or --yes", async () => {
    const files = { ...(await hermesAtRest()), '.cursor/mcp.json': '{}' };
    const owner = newOwner({ files });
    const { exitCode, stderr } = await owner.run(['install']);
    expect([exitCode, stderr]).toEqual([0, expect.stringContaining('Skipped, for want of a terminal or --yes')]);
    expect(Object.keys(files).map(owner.read)).toEqual(Object.values(files));
    expect(owner.config().hermes_env).toBe(join(owner.user, '.hermes/.env'));
  });

  it('refuses a bad workspace before it changes anything', async () => {
    const owner = newOwner({ files: await hermesAtRest() });
    const before = snapshot(owner.user);
    expect((await owner.run(['install', '--yes', '--workspace', 'nowhere'])).stderr).toContain('is not a folder');
    expect(snapshot(owner.user)).toEqual(before);
  });

  it('exits 1 when a closing check fails', async () => {
    const owner = newOwner({ config: { codex: { binary: '~/gone' } } });
    const { exitCode, stdout } = await owner.run(['install']);
    expect([exitCode, stdout]).toEqual([1, expect.stringContaining(`check again: ${LAUNCHER} doctor`)]);
  });

  it("does not link over another program's file", () => {
    const owner = newOwner({ files: { '.local/bin/bridge': 'theirs' } });
    const { home } = owner.enter();
    expect(needsLink()).toBe(false);
    expect(() => linkCommand(home)).toThrow('is another program');
    expect(owner.read('.local/bin/bridge')).toBe('theirs');
  });

  it('is the next step in the greeting, in a form that the shell can run', () => {
    const owner = newOwner({ files: { '.hermes/config.yaml': '' } });
    const bridge = owner.enter();
    expect(greeting(bridge, 27)).toMatch(/Hermes +settings in .*\.hermes\n +Codex +not found/);
    expect(greeting(bridge, 27)).toContain(`\n  ${LAUNCHER} install\n`);
    owner.link('hermes-bridge', LAUNCHER);
    expect(greeting(bridge, 27)).toContain('\n  hermes-bridge install\n');
  });

  it("finds Hermes's active profile, and believes only programs that run", async () => {
    const owner = newOwner({ files: { '.hermes/active_profile': 'work\n', '.hermes/profiles/work/.env': '' } });
    owner.script('codex', 'exit 3');
    owner.script('opencode', 'echo 1.19.5');
    const { agents, places } = await survey(owner.enter());
    expect(agents[1].problem).toContain('ended with code 3');
    expect(places).toEqual([
      { key: ['hermes_env'], value: join(owner.user, '.hermes/profiles/work/.env') },
      { key: ['opencode', 'binary'], value: join(owner.bin, 'opencode') },
    ]);
  });
});

describe('install, install again, uninstall', () => {
  it('changes nothing the second time, and takes back what it added', async () => {
    const mcp = '{\n  "mcpServers": {\n    "other": {\n      "command": "x"\n    }\n  }\n}\n';
    const files = { ...(await hermesAtRest()), '.cursor/mcp.json': mcp, 'app/a': '' };
    const owner = newOwner({ files });
    const install = async () => (await owner.run(['install', '--yes', '--workspace', 'app', '--json'])).json();
    expect((await install()).changes).toHaveLength(6);
    expect(realpathSync(join(owner.user, '.local/bin/bridge'))).toBe(LAUNCHER);
    expect(owner.read('.hermes/config.yaml')).toContain(HERMES_YAML);
    expect(parse(owner.read('.hermes/config.yaml')).approvals).toEqual({ mode: 'manual', timeout: 900 });
    const installed = snapshot(owner.user);
    expect((await install()).changes).toEqual([]);
    expect((await owner.run(['uninstall'])).exitCode).toBe(2);
    expect(snapshot(owner.user)).toEqual(installed);

    writeFileSync(join(owner.user, '.hermes/.env'), `${owner.read('.hermes/.env')}ADDED_SINCE=1\n`);
    await owner.run(['uninstall', '--yes']);
    const expected = { ...files, '.hermes/.env': `${files['.hermes/.env']}ADDED_SINCE=1\n` };
    expect(Object.keys(files).map(owner.read)).toEqual(Object.values(expected));
    expect([owner.config().hands.enabled, owner.read('.local/bin/bridge')]).toEqual([true, undefined]);

    await owner.run(['uninstall', '--purge', '--yes']);
    expect(existsSync(owner.home)).toBe(false);
  });

  it('leaves a setting that the owner changed since, and files that are not its own', async () => {
    const owner = newOwner({ files: await hermesAtRest() });
    await owner.run(['install', '--yes', '--no-hermes-api']);
    const changed = owner.read('.hermes/config.yaml').replace('900', '1200');
    writeFileSync(join(owner.user, '.hermes/config.yaml'), changed);
    writeFileSync(join(owner.home, 'diary.txt'), 'mine');
    const { notes } = (await owner.run(['uninstall', '--purge', '--yes', '--json'])).json();
    expect(notes).toEqual([expect.stringContaining('left, since'), expect.stringContaining('diary.txt')]);
    expect([owner.read('.hermes/config.yaml'), readdirSync(owner.home)]).toEqual([changed, ['diary.txt']]);
  });

  it('records no secret, and takes its settings back after Hermes has rewritten the file', async () => {
    const yaml = 'approvals:\n  mode: off\napi_key: yaml-secret\n';
    const owner = newOwner({ files: { '.hermes/.env': 'OTHER=env-secret', '.hermes/config.yaml': yaml } });
    const bridge = owner.enter();
    const files = hermesFiles(bridge.home, bridge.config);
    switchOnApiServer(bridge.home, files, await freePort());
    switchToManualApprovals(bridge.home, files);
    const [key] = /[0-9a-f]{64}/.exec(owner.read('.hermes/.env'));
    expect(owner.read('.hermes-bridge/state/setup.json')).not.toMatch(new RegExp(`${key}|-secret`));

    writeFileSync(files.config, 'api_key: new\napprovals:\n    timeout: 900\n    cron_mode: deny\n    mode: manual\n');
    expect(await applyRemovals(await planUninstall(bridge, false))).toEqual({ ok: true, notes: [] });
    expect(owner.read('.hermes/.env')).toBe('OTHER=env-secret\n');
    expect(parse(owner.read('.hermes/config.yaml'))).toEqual({
      api_key: 'new',
      approvals: { cron_mode: 'deny', mode: false },
    });
  });

  it('goes on after a step fails, and keeps the data for a second try', async () => {
    const files = { '.config/systemd/user/hermes-bridge-tunnel.service': '' };
    const owner = newOwner({ files, config: {}, systemd: { running: false } });
    const bridge = owner.enter();
    linkCommand(bridge.home);
    expect(await applyRemovals(await planUninstall(bridge, true))).toEqual({
      ok: false,
      notes: [expect.stringContaining('No systemd user manager'), expect.stringContaining('Skipped: Delete')],
    });
    expect([owner.read('.local/bin/bridge'), owner.config().schema_version]).toEqual([undefined, 1]);
  });

  it("deletes nothing from a folder that is no home of the bridge's, or is the user's own", async () => {
    const owner = newOwner({ files: { 'disk/backups/a': '', 'bridge-config.json': '{}' } });
    expect(await planUninstall(owner.enter(join(owner.user, 'disk')), true)).toEqual([]);
    await expect(planUninstall(owner.enter(owner.user), true)).rejects.toThrow('holds your own files');
  });

  it('deletes no data while a job is under way', async () => {
    const { bridge, home, workspace } = await withCodex(`http://127.0.0.1:${await freePort()}/v1`);
    const { job_id } = await bridge.call('codex_submit_task', { prompt: 'x', workspace, mode: 'workspace-write' });
    const { stderr } = await newOwner().run(['uninstall', '--purge', '--yes', '--home', home]);
    expect(stderr).toContain('Jobs are under way');
    expect((await bridge.call('codex_cancel_task', { job_id })).status).toBe('denied');
  });
});
