import { chmodSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { codexChecks } from '../../../src/core/agents/codex/checks.js';
import { versionChecks } from '../../../src/core/agents/versions.js';
import { identify, inspectProcess } from '../../../src/core/os/identity.js';
import { clientChecks } from '../../../src/owner/doctor/clients.js';
import { hermesChecks } from '../../../src/owner/doctor/hermes.js';
import { configCheck, databaseCheck, privacyCheck } from '../../../src/owner/doctor/home.js';
import { jobChecks } from '../../../src/owner/doctor/jobs.js';
import { commandCheck, nodeCheck } from '../../../src/owner/doctor/machine.js';
import { workspaceChecks } from '../../../src/owner/doctor/workspaces.js';
import { connectClient, locateClient } from '../../../src/owner/setup/clients/connect.js';
import { linkCommand } from '../../../src/owner/setup/command-link.js';
import { LAUNCHER, ROOT } from '../../support/cli.js';
import { startFakeHermes } from '../../support/fake-hermes.js';
import { freePort } from '../../support/loopback.js';
import { killSupervisor, query } from '../../support/processes.js';
import { scratch } from '../../support/scratch.js';
import { closeLater, withFakeHermes } from '../../support/setups.js';
import { named, newOwner } from './owner.js';

const KEY = 'k'.repeat(32);
const MANUAL = 'approvals: {mode: manual, timeout: 900}';
const saying = (words: string) => expect.stringContaining(words);

describe('with no Hermes and no Codex', () => {
  it('says what to do about each, is not red, and goes quiet once they are switched off', async () => {
    const owner = newOwner({ config: {} });
    const { exitCode, stdout } = await owner.run(['doctor']);
    expect(exitCode).toBe(0);
    expect(stdout).toMatch(/WARN +Hermes +Not found.*\n.*pip install hermes-agent aiohttp.*hermes.enabled false/);
    expect(stdout).toMatch(/WARN +Codex +Not found.*\n.*npm install -g @openai\/codex.*codex.enabled false/);
    expect(stdout).toMatch(/WARN +Clients +None is connected.*27 tools.*\n.*bridge connect CLIENT/);

    const bridge = newOwner({ config: { hermes: { enabled: false }, codex: { enabled: false } } }).enter();
    const checks = [...(await hermesChecks(bridge)).checks, ...(await codexChecks(bridge))];
    expect(checks.map(({ status }) => status)).toEqual(['PASS', 'PASS']);
  });
});

describe('the machine', () => {
  it('names a Node that is too old, and a system that is not Linux', async () => {
    expect(await nodeCheck('v20.18.0')).toMatchObject({ status: 'FAIL', fix: saying('Install Node 24') });
    expect(await nodeCheck('v24.1.0', 'darwin')).toMatchObject({ status: 'UNSUPPORTED', fix: saying('WSL2') });
  });

  it('explains a SQLite binding that does not load, and exits 1', async () => {
    const report = await newOwner({ env: { NODE_OPTIONS: '--no-addons' } }).run(['doctor', '--json']);
    expect(report.exitCode).toBe(1);
    expect(named(report.json().checks, 'Database')).toMatchObject({ status: 'FAIL', fix: saying('npm rebuild') });
  });

  it('says how to get `bridge` onto PATH', async () => {
    const { home } = newOwner().enter();
    expect((await commandCheck(home)).fix).toBe(`${LAUNCHER} install --link`);
    linkCommand(home);
    expect((await commandCheck(home)).fix).toContain('export PATH=');
  });

  it("notices iproute2's bridge in front of ours", async () => {
    const owner = newOwner({ files: { 'sbin/bridge': '#!/bin/sh\n' } });
    chmodSync(join(owner.user, 'sbin/bridge'), 0o755);
    owner.link('bridge', LAUNCHER);
    owner.link('hermes-bridge', LAUNCHER);
    const { home } = owner.enter();
    expect((await commandCheck(home)).status).toBe('PASS');
    owner.env.PATH = `${owner.user}/sbin:${owner.bin}`;
    owner.enter();
    expect(await commandCheck(home)).toMatchObject({
      status: 'WARN',
      detail: saying('iproute2'),
      fix: saying('hermes-bridge'),
    });
  });
});

describe('the home', () => {
  it('names the bad key of a config, and a key that is unknown', async () => {
    const bad = await configCheck(newOwner({ config: { audit: { max_bytes: 1 } } }).enter());
    expect(bad).toMatchObject({ status: 'FAIL', detail: saying('audit.max_bytes must be') });
    const unknown = await configCheck(newOwner({ config: { hermse: {} } }).enter());
    expect(unknown).toMatchObject({ status: 'WARN', detail: saying('hermse') });
  });

  it('previews the repair of open modes, and applies it once agreed', async () => {
    const owner = newOwner({ config: {} });
    const file = join(owner.home, 'bridge-config.json');
    chmodSync(file, 0o666);
    const preview = await owner.run(['doctor', '--fix']);
    expect([preview.exitCode, preview.stderr]).toEqual([1, saying(`chmod go-rwx '${file}'`)]);
    expect(statSync(file).mode & 0o777).toBe(0o666);

    const terminal = owner.terminal(['doctor', '--fix']);
    await terminal.waitFor('Apply them?');
    terminal.type('y\r');
    expect(await terminal.exited).toBe(0);
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  it('advises a move, and no chmod, on a filesystem that ignores modes', async () => {
    const { home } = newOwner({ config: {} }).enter();
    chmodSync(home.root, 0o777);
    const mounts = '1 0 0:1 / / rw - drvfs C:\\134 rw\n';
    const found = await privacyCheck(home, mounts);
    expect(found).toMatchObject({ status: 'FAIL', detail: saying('drvfs'), fix: saying('Move the home') });
    expect(found.repair).toBeUndefined();
  });

  it('reports a damaged database', async () => {
    const bridge = newOwner({ files: { '.hermes-bridge/state/bridge.sqlite3': 'rubbish'.repeat(1000) } }).enter();
    expect(await databaseCheck(bridge)).toMatchObject({ status: 'FAIL', fix: saying('move it aside') });
  });

  it('finds jobs that lost their supervisor, overran or have no known outcome', async () => {
    const { hermes, home, bridge: client } = await withFakeHermes();
    const { run_id } = await client.call('hermes_submit_task', { prompt: 'x', request_id: 'a' });
    const run = await hermes.nextRun();
    await client.close();
    await killSupervisor(home);
    const owner = newOwner({ env: { BRIDGE_HOME: home } });
    const bridge = owner.enter(home);
    const [lost] = await jobChecks(bridge);
    expect(lost).toMatchObject({ status: 'WARN', detail: saying('No supervisor'), fix: saying('doctor --fix') });

    const fixed = (await owner.run(['doctor', '--fix', '--yes', '--json'])).json();
    expect(named(fixed.checks, 'Jobs')).toMatchObject({ status: 'PASS', detail: '1 under way' });

    run.forget();
    await expect.poll(() => jobChecks(bridge)).toMatchObject([{ fix: saying('bridge jobs resolve') }]);
    // This process stands in for a supervisor that hangs.
    const hang = "UPDATE jobs SET state = 'running', started = 1, supervisor = ? WHERE native_id = ?";
    query(home, hang, identify(process.pid), run_id);
    expect(await jobChecks(bridge)).toMatchObject([{ detail: saying('past its limit'), fix: saying('jobs cancel') }]);
  });
});

describe('Hermes', () => {
  async function examine(env: string, yaml = MANUAL, files = {}) {
    const owner = newOwner({ files: { '.hermes/.env': env, '.hermes/config.yaml': yaml, ...files } });
    return (await hermesChecks(owner.enter())).checks;
  }
  const silentEnv = async (key = KEY) => `API_SERVER_KEY=${key}\nAPI_SERVER_PORT=${await freePort()}`;
  async function fakeEnv(options = {}, key = undefined) {
    const hermes = await startFakeHermes(options);
    closeLater(hermes.stop);
    return `API_SERVER_KEY=${key ?? hermes.key}\nAPI_SERVER_PORT=${new URL(hermes.url).port}`;
  }

  it.each([
    ['', 'WARN', 'switched off'],
    ['short', 'FAIL', 'under 16 characters'],
  ])('with the key "%s" needs install', async (key, status, detail) => {
    const [server] = await examine(await silentEnv(key));
    expect(server).toMatchObject({ status, detail: saying(detail), fix: 'bridge install --hermes-api' });
  });

  it.each([
    ['says it runs, without its API server', 0, {}, 'pip install aiohttp'],
    ['says it runs, and cannot listen', 0, { api_server: { state: 'retrying' } }, 'its port'],
    ['was killed, and its pid is in use again', 1, {}, /^hermes gateway run$/],
  ])('%s', async (_case, ticksOff, platforms, advice) => {
    const start_time = inspectProcess(process.pid).startTicks + ticksOff;
    const state = JSON.stringify({ pid: process.pid, start_time, gateway_state: 'running', platforms });
    const [server] = await examine(await silentEnv(), MANUAL, { '.hermes/gateway_state.json': state });
    expect(server).toMatchObject({ status: 'FAIL', detail: saying('Nothing listens') });
    expect(server.fix).toMatch(advice);
  });

  it('refuses a wrong key', async () => {
    const [server] = await examine(await fakeEnv({}, KEY));
    expect(server).toMatchObject({ status: 'FAIL', detail: saying('refuses the key'), fix: saying('restart Hermes') });
  });

  it.each([
    ['', 'smart mode'],
    ['approvals: {mode: off}', 'They are off'],
    ['approvals: {mode: manual}', 'after 60 s'],
  ])('warns of the approvals in "%s"', async (yaml, detail) => {
    const found = named(await examine(await silentEnv(), yaml), 'Hermes approvals');
    expect(found).toMatchObject({ status: 'WARN', detail: saying(detail), fix: 'bridge install --manual-approvals' });
  });

  it('warns of an untested version', async () => {
    const found = named(await examine(await fakeEnv({ version: '0.22.0' })), 'Hermes version');
    expect(found).toMatchObject({ status: 'WARN', detail: '0.22.0 is untested. The tests run 0.19.0.' });
    expect(versionChecks({ key: 'hermes', title: 'Hermes', upgrade: 'hermes update' }, '0.18.2')).toMatchObject([
      { status: 'FAIL', fix: 'hermes update' },
    ]);
  });
});

describe('Codex', () => {
  it('reports an old version, a sandbox that does not start and a missing login', async () => {
    const owner = newOwner();
    owner.script('codex', '[ "$1" = --version ] && echo codex-cli 0.90.0');
    expect(await codexChecks(owner.enter())).toMatchObject([
      { status: 'FAIL', fix: saying('user namespaces') },
      { status: 'WARN', fix: 'npm install -g @openai/codex' },
      { status: 'WARN', fix: 'codex login' },
      { name: 'Codex settings' },
    ]);
  });

  it('fails for a configured program or workspace that is gone', async () => {
    const bridge = newOwner({ config: { codex: { binary: '~/gone', workspaces: [{ path: '~/app' }] } } }).enter();
    expect(await codexChecks(bridge)).toMatchObject([{ status: 'FAIL', fix: saying('bridge install') }]);
    expect(await workspaceChecks(bridge)).toMatchObject([{ status: 'FAIL', fix: saying('workspace remove') }]);
  });

  it("warns of a workspace that holds the user's whole home", async () => {
    const bridge = newOwner({ config: { codex: { workspaces: [{ path: '~', modes: ['read-only'] }] } } }).enter();
    expect(await workspaceChecks(bridge)).toMatchObject([{ status: 'WARN', detail: saying('all your files') }]);
  });

  it('lists as tested the versions that the tests install', () => {
    const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
    const { hermes, codex, opencode } = JSON.parse(read('manifests/agent-versions.json'));
    const { dependencies } = JSON.parse(read('test/agents/package.json'));
    expect(codex.tested).toEqual([dependencies['@openai/codex']]);
    expect(opencode.tested).toEqual([dependencies['opencode-ai'], dependencies['@opencode/cli']]);
    expect(hermes.tested).toEqual([/^hermes-agent\S*==(\S+)/m.exec(read('test/agents/requirements.txt'))[1]]);
  });
});

describe('a registered launch line', () => {
  async function connected(project = false) {
    const owner = newOwner();
    const bridge = owner.enter();
    mkdirSync(join(owner.user, 'app'));
    const { file } = await connectClient(
      bridge.home,
      await locateClient('cursor', project ? `${owner.user}/app` : null),
    );
    const replace = (old: string, text: string) => writeFileSync(file, readFileSync(file, 'utf8').replace(old, text));
    return { owner, bridge, replace };
  }

  it('fails once its Node is gone, and is renewed by the repair', async () => {
    const { owner, bridge, replace } = await connected();
    replace(process.execPath, `${owner.user}/old/node`);
    const [found] = await clientChecks(bridge);
    expect(found).toMatchObject({ status: 'FAIL', detail: saying('old/node is gone'), fix: 'bridge connect cursor' });
    await found.repair.apply();
    expect(await clientChecks(bridge)).toMatchObject([{ status: 'PASS' }]);
  });

  it('fails with the reason when the server does not start', async () => {
    const { bridge, replace } = await connected();
    replace('--max-wait', '--no-such-flag');
    expect(await clientChecks(bridge)).toMatchObject([{ status: 'FAIL', detail: saying('--no-such-flag') }]);
  });

  it("is not run from a project's file that has changed", async () => {
    const { owner, bridge, replace } = await connected(true);
    expect(await clientChecks(bridge)).toMatchObject([{ status: 'PASS' }]);
    owner.script('other', ': > "$HOME/ran"');
    replace(process.execPath, join(owner.bin, 'other'));
    expect(await clientChecks(bridge)).toMatchObject([{ status: 'WARN', detail: saying('was not run') }]);
    expect(existsSync(join(owner.user, 'ran'))).toBe(false);
  });
});

describe('bridge diagnostics', () => {
  it('keeps the legacy sections, and tells nothing of the owner', async () => {
    const hermes = await startFakeHermes();
    closeLater(hermes.stop);
    const elsewhere = join(scratch({ 'merger plan/a': '' }), 'merger plan');
    const owner = newOwner({
      name: 'zelda',
      files: { '.hermes/.env': `API_SERVER_KEY=${hermes.key}` },
      config: {
        api_url: hermes.url,
        codex: { binary: '~/acme/codex', workspaces: [{ path: '~/takeover' }] },
        hands: { enabled: true, workspaces: [{ name: 'merger', path: elsewhere }] },
      },
    });
    const { exitCode, stdout, json } = await owner.run(['diagnostics', '--json']);
    expect(exitCode).toBe(0);
    expect(json()).toMatchObject({
      hermes: { hermes: { ok: true, api_url: hermes.url }, state: { directory: '<bridge-home>/state' } },
      codex: { codex: { ok: false }, config_warnings: [] },
      local_hands: { local_hands: { status: 'available' } },
    });
    for (const secret of [
      hermes.key,
      'zelda',
      'acme',
      'takeover',
      'merger',
      'plan',
      'bridge-test-',
      ROOT.slice(0, -1),
    ]) {
      expect(stdout).not.toContain(secret);
    }
  });

  it('still reports when the config is broken', async () => {
    const { exitCode, stdout } = await newOwner({ config: '{' }).run(['diagnostics']);
    expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/FAIL +Config +<bridge-home>\/bridge-config.json/)]);
  });
});
