// Setting up drafts, in the built product: agents, hosts and shares, `install` and doctor.
import { existsSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import which from 'which';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { worstCase } from '../../../src/owner/doctor/worst.js';
import { writeHome } from '../../support/bridge.js';
import { CLAUDE } from '../../support/claude.js';
import { CODEX, writeCodexConfig } from '../../support/codex.js';
import { HERMES, hermesMissing, writeHermesConfig } from '../../support/hermes.js';
import { freePort } from '../../support/loopback.js';
import { describeUnless } from '../../support/needs.js';
import { OPENCODE, writeOpenCodeConfig } from '../../support/opencode.js';
import { scratch } from '../../support/scratch.js';
import { startScriptedModel } from '../../support/scripted-model.js';
import { closeLater, serve } from '../../support/setups.js';
import { named, newOwner } from './owner.js';

const saying = (words: string) => expect.stringContaining(words);
const idleModel = async () => `http://127.0.0.1:${await freePort()}/v1`;

/** An owner with real Codex and real bubblewrap. Nothing here calls the model. */
async function withTools({ codex = {}, env = {}, bwrap = true, ...options } = {}) {
  const { CODEX_HOME } = writeCodexConfig(scratch(), await idleModel(), { config: codex });
  const owner = newOwner({ files: { 'app/a': '' }, env: { CODEX_HOME, ...env }, ...options });
  owner.link('codex', CODEX);
  for (const tool of bwrap ? ['bwrap', 'prlimit'] : []) owner.link(tool, which.sync(tool));
  return { ...owner, json: async (...args) => (await owner.run([...args, '--json'])).json() };
}

describe('bridge agents', () => {
  it('says what is left to do, and stores a place that a trimmed PATH cannot lose', async () => {
    const owner = await withTools();
    expect((await owner.run(['agents', 'list'])).stdout).toContain('no agent is chosen');
    const added = await owner.run(['agents', 'add', 'codex']);
    expect(added).toMatchObject({ exitCode: 0, stderr: '' });
    expect(added.stdout).toMatch(/codex +yes +yes, at .*\n\n.*workspace add DIR --write.*\n\n.*set toolsets core,jobs/);

    await owner.run(['workspace', 'add', 'app', '--write']);
    await owner.run(['config', 'set', 'toolsets', 'jobs']);
    const trimmed = await owner.run(['agents', 'list', '--json'], { env: { ...owner.env, PATH: '/usr/bin:/bin' } });
    const agents = [{ name: 'codex', chosen: true, ready: true, program: join(owner.bin, 'codex') }];
    expect(trimmed.json()).toMatchObject({ agents, next: [] });

    expect((await owner.json('agents', 'remove', 'codex')).agents).toEqual([]);
    expect((await owner.run(['agents', 'remove', 'codex'])).stdout).toContain('Nothing changed');
  });

  it('changes nothing for an agent that is unknown or not installed', async () => {
    const owner = await withTools();
    expect(await owner.run(['agents', 'add', 'codx'])).toMatchObject({ exitCode: 2, stderr: saying('codex, gemini') });
    expect((await owner.run(['agents', 'add', 'codex', 'hermes'])).stderr).toContain('pipx install hermes-agent');
    expect(existsSync(join(owner.home, 'bridge-config.json'))).toBe(false);
  });

  it('says so when it keeps a program other than the one on PATH', async () => {
    const owner = await withTools({ config: { codex: { binary: which.sync('true') } } });
    const change = `config set codex.binary ${join(owner.bin, 'codex')}`;
    expect((await owner.run(['agents', 'add', 'codex'])).stderr).toContain(change);
    await owner.run(['config', 'set', 'codex.binary', CODEX]);
    expect((await owner.run(['agents', 'add', 'codex'])).stderr).toBe('');
  });

  it('finds a program again after it has moved', async () => {
    const owner = await withTools({ config: { codex: { binary: '~/gone' }, jobs: { agents: ['codex'] } } });
    expect((await owner.json('agents', 'list')).agents).toMatchObject([{ ready: false, reason: saying('not found') }]);
    expect((await owner.json('agents', 'add', 'codex')).agents).toMatchObject([{ ready: true }]);
  });

  it('warns of a key that only this shell has', async () => {
    const scripted = { name: 'scripted', base_url: await idleModel(), wire_api: 'responses', env_key: 'ACME_KEY' };
    const owner = await withTools({ codex: { model_providers: { scripted } }, env: { ACME_KEY: 'decoy' } });
    expect((await owner.run(['agents', 'add', 'codex'])).stderr).toMatch(/not ready under a client.*ACME_KEY/);
  });

  it('completes every name on the line', async () => {
    const { stdout } = await newOwner().run(['completion', 'bash', '--line', 'bridge agents add codex h']);
    expect(stdout.trim()).toBe('hermes');
  });
});

it('runs a draft after those commands alone, from a server whose PATH has neither the agent nor Node', async () => {
  const model = await startScriptedModel();
  closeLater(model.close);
  const { CODEX_HOME } = writeCodexConfig(scratch(), model.url);
  const owner = newOwner({ files: { 'app/a': '', 'data/a': 'shared-file\n' }, env: { CODEX_HOME } });
  owner.link('codex', CODEX);
  await owner.run(['agents', 'add', 'codex']);
  await owner.run(['workspace', 'add', 'app', '--write']);
  await owner.run(['workspace', 'share', 'app', 'data', '--env', 'MODE=shared-value']);
  await owner.run(['config', 'set', 'toolsets', 'jobs']);

  const { call } = await serve(owner.home, { env: { ...owner.env, PATH: '/usr/bin:/bin' } });
  const prompt = 'RUN: echo changed >../data/a; cat ../data/a >a; echo $MODE >>a\nSAY: done';
  const { job_id, state } = await call('job_start', { prompt, wait_seconds: 60 });
  expect(state).toBe('completed');
  expect(JSON.stringify(await call('job_get', { job_id, view: 'diff' }))).toContain('+shared-file\\n+shared-value');
  expect([owner.read('app/a'), owner.read('data/a')]).toEqual(['', 'shared-file\n']);
});

describeUnless(hermesMissing, 'bridge agents, with real Hermes and OpenCode', () => {
  it('finds both ready, and switches on no route without a sandbox', async () => {
    const [folder, url] = [scratch(), await idleModel()];
    const env = { ...writeHermesConfig(folder, url), ...writeOpenCodeConfig(folder, url) };
    const owner = newOwner({ env });
    owner.link('hermes', HERMES);
    owner.link('opencode', OPENCODE[1]);
    const { agents } = (await owner.run(['agents', 'add', 'opencode', 'hermes', '--json'])).json();
    expect(agents).toMatchObject([{ ready: true }, { ready: true }]);
    expect(owner.config()).toEqual({
      schema_version: 1,
      opencode: { binary: join(owner.bin, 'opencode') },
      worker: { hermes_binary: join(owner.bin, 'hermes') },
      jobs: { agents: ['opencode', 'hermes'] },
    });
  });
});

describe('bridge workspace allow and share', () => {
  async function setUp() {
    const files = { 'app/lib/a': '', 'app/inner/a': '', 'data/a': '', '.ssh/id': 'decoy', '.npmrc': 'decoy' };
    const owner = newOwner({ files });
    await owner.run(['workspace', 'add', 'app', '--write']);
    const run = (...args) => owner.run(['workspace', ...args]);
    return { owner, run, at: (path) => join(owner.user, path) };
  }

  it('gives, shows and takes back', async () => {
    const { owner, run, at } = await setUp();
    await run('allow', 'app', 'https://Example.com/simple', '*.example.org', 'example.com');
    await run('share', 'app', 'data', '--env', 'MODE=one', '--env', 'REGION');
    await run('share', 'app', '~/data', '--env', 'MODE=two=2');
    expect(owner.config().jobs.workspaces).toEqual([
      {
        path: at('app'),
        allowed_hosts: ['example.com', '*.example.org'],
        shared_paths: [at('data')],
        shared_variables: ['MODE=two=2', 'REGION'],
      },
    ]);
    const { stdout } = await run('list');
    expect(stdout).toMatch(/also get:\n +host +example.com\n.*\n +path +.*\/data\n +variable +MODE\n/);
    expect((await run('list', '--json')).json().extras).toMatchObject([{ shared_variables: ['MODE', 'REGION'] }]);

    await run('allow', 'app', 'EXAMPLE.com', '--remove');
    expect(owner.config().jobs.workspaces[0].allowed_hosts).toEqual(['*.example.org']);
    renameSync(at('data'), at('moved'));
    await run('share', 'app', 'data', '--env', 'MODE', '--env', 'REGION', '--remove');
    await run('allow', 'app', '*.example.org', '--remove');
    expect(owner.config().jobs.workspaces).toEqual([]);
  });

  it('is cleared with its workspace, but not with the one around it', async () => {
    const { owner, run, at } = await setUp();
    await run('add', 'app/inner');
    for (const folder of ['app', 'inner', 'app/lib']) await run('allow', folder, 'example.com');
    expect(owner.config().jobs.workspaces).toHaveLength(3);
    await run('remove', 'app');
    expect(owner.config().jobs.workspaces.map(({ path }) => path)).toEqual([at('app/inner')]);
  });

  it('refuses bad input, and changes nothing', async () => {
    const { owner, run, at } = await setUp();
    symlinkSync(at('.ssh'), at('link'));
    const before = owner.config();
    for (const [args, words] of [
      [['allow', 'data', 'example.com'], 'is no workspace'],
      [['allow', 'app', 'example.com', 'a b'], 'is not a host'],
      [['allow', 'app', 'example.com', '--remove'], 'is not listed'],
      [['share', 'app'], 'Name a path or a variable'],
      [['share', 'app', 'data', 'nowhere'], 'There is no file or folder'],
      [['share', 'app', '~'], 'your whole home'],
      [['share', 'app', 'link/id'], 'a protected place'],
      [['share', 'app', '.hermes-bridge'], 'a protected place'],
      [['share', 'app', '--env', '1=x'], 'takes NAME or NAME=VALUE'],
    ]) {
      const { exitCode, stderr } = await run(...args);
      expect([exitCode > 0, stderr], args.join(' ')).toEqual([true, saying(words)]);
    }
    expect(owner.config()).toEqual(before);
  });

  it("has doctor say which logins a job's commands can read", async () => {
    const { owner, run } = await setUp();
    const shared = await run('share', 'app', '.npmrc', 'data', '--env', 'OPENAI_API_KEY=decoy', '--env', 'MODE=a');
    expect(shared.stderr.match(/[\w.]+(?= is named like)/g)).toEqual(['.npmrc', 'OPENAI_API_KEY']);
    const doctor = await owner.run(['doctor', '--json']);
    expect(doctor.json().checks.filter(({ name }) => name === 'Logins')).toMatchObject([
      { status: 'WARN', fix: saying(".npmrc' --remove") },
      { status: 'WARN', fix: saying('--env OPENAI_API_KEY --remove') },
    ]);
    expect(shared.stdout + doctor.stdout).not.toContain('=decoy');
  });
});

describe('bridge install', () => {
  const HERMES_FILES = { '.hermes/.env': '', '.hermes/config.yaml': '', 'app/a': '' };

  it('recommends jobs alone, offers the agent, and leaves Hermes as it is', async () => {
    const owner = await withTools({ files: HERMES_FILES });
    const terminal = owner.terminal(['install', '--connect', 'none', '--no-link', '--no-page', '--no-notices']);
    await terminal.waitFor('command as you without asking');
    for (const [question, answer] of [
      ['(recommended)', '\r'],
      ['Let Codex work in drafts', '\r'],
      ['A folder that clients may use', 'app\r'],
      ['May agents draft changes', '\r'],
      ['Another folder', '\r'],
    ]) {
      await terminal.waitFor(question);
      terminal.type(answer);
    }
    expect(await terminal.exited).toBe(0);
    expect(terminal.output()).toMatch(/PASS +Codex in drafts/);
    expect(terminal.output()).toContain('only you can apply.');
    expect(owner.config()).toMatchObject({ toolsets: ['jobs'], jobs: { agents: ['codex'] } });
    expect(owner.read('.hermes/.env')).toBe('');
  });

  it('makes an agent that is ready the default, before one that has no key', async () => {
    const owner = await withTools({
      bwrap: false,
      env: { DISABLE_AUTOUPDATER: '1', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
    });
    owner.link('claude', CLAUDE);
    await owner.run(['install', '--yes', '--toolsets', 'jobs', '--connect', 'none', '--no-link']);
    expect(owner.config().jobs.agents).toEqual(['codex', 'claude']);
  });

  it('takes no tool from a home that is in use when Enter is pressed', async () => {
    const owner = newOwner({ files: { 'app/a': '' }, config: { codex: { allowed_workspaces: ['~/app'] } } });
    const terminal = owner.terminal(['install', '--no-link', '--no-page', '--no-notices']);
    await terminal.waitFor('(recommended)');
    terminal.type('\r');
    await terminal.exited;
    expect(owner.config().toolsets).toEqual(['core']);
  });

  it('chooses no toolset and no agent with --yes, until it is given --toolsets', async () => {
    const owner = await withTools();
    const install = (...flags) => owner.json('install', '--yes', '--connect', 'none', '--no-link', ...flags);
    await install();
    expect(Object.keys(owner.config())).toEqual(['schema_version', 'codex']);
    expect(await install('--toolsets', 'jobs')).toMatchObject({ ok: true });
    expect(owner.config()).toMatchObject({ toolsets: ['jobs'], jobs: { agents: ['codex'] } });
    expect((await install('--toolsets', 'jobs')).changes).toEqual([]);
  });
});

describe('bridge doctor', () => {
  const config = { toolsets: ['jobs'], jobs: { agents: ['codex'] }, codex: { allowed_workspaces: ['~/app'] } };

  it('passes a home with jobs alone whose Hermes is down, names the caps, and ends with the worst case', async () => {
    const hermes = `API_SERVER_ENABLED=true\nAPI_SERVER_KEY=${'k'.repeat(32)}\nAPI_SERVER_PORT=${await freePort()}\n`;
    const owner = await withTools({ config, files: { 'app/a': '', '.hermes/.env': hermes } });
    const { exitCode, stdout } = await owner.run(['doctor']);
    expect([exitCode, stdout]).toEqual([0, expect.not.stringContaining('Hermes')]);
    expect(stdout).toMatch(/PASS +Sandbox .*\nPASS +Cap on disk .*\nUNSUPPORTED +Cap on memory +Memory is not capped/);
    expect(stdout).toMatch(/\nAt worst, a client can read your workspaces .* only you can apply\.$/);
  });

  it('fails without bubblewrap, or with a chosen agent that is not ready', async () => {
    const owner = await withTools({ config: { ...config, jobs: { agents: ['hermes', 'codx'] } }, bwrap: false });
    const { ok, checks } = await owner.json('doctor');
    expect(ok).toBe(false);
    expect(named(checks, 'Sandbox')).toMatchObject({ status: 'FAIL', fix: saying('bubblewrap') });
    expect(named(checks, 'Hermes in drafts')).toMatchObject({ status: 'FAIL', fix: saying('pipx install') });
    expect(named(checks, 'codx in drafts')).toMatchObject({ status: 'FAIL', fix: saying('jobs.agents') });
  });

  const off = { hermes: { enabled: false } };
  const execution = { enabled: true, allowed_workspaces: ['/w'], allowed_models: ['a/b'] };
  const opencode = (more) => ({
    ...off,
    opencode: { enabled: true, binary: '/o', execution: { ...execution, ...more } },
  });
  const operator = (apply_mode) => ({ toolsets: ['operator'], operator: { enabled: true, level: 'cron', apply_mode } });

  it.each([
    [{}, 'any command as you, with no approval, through Hermes.'],
    [{ toolsets: ['jobs', 'ask'] }, 'no approval, through Hermes.'],
    [opencode({}), 'no approval, through OpenCode.'],
    [opencode({ require_approval: true }), 'through OpenCode once you approve'],
    [operator('direct'), 'no approval, through the operator tools.'],
    [operator('dry_run'), "can read Hermes's settings"],
    [{ ...off, codex: { workspaces: [{ path: '/w', network: true }] } }, "this machine's services once you approve"],
    [{ ...off, codex: { allowed_workspaces: ['/w'], hide_protected_paths: false } }, 'keys included'],
    [{ ...config, jobs: { agents: ['codex'], workspaces: [{ path: '/w', allowed_hosts: ['*'] }] } }, 'any public host'],
    [{ toolsets: ['jobs'] }, 'can start no agent'],
    [{ toolsets: ['jobs'], codex: { allowed_workspaces: ['/w'] } }, 'can read your workspaces and their git history.'],
  ])('knows the worst of %j', (settings, words) => {
    expect(worstCase(new Bridge(locateHome(writeHome(scratch(), settings))))).toContain(words);
  });
});
