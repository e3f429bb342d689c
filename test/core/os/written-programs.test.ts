// The built bridge never runs a program that a job could have written. Each planted program leaves a trace if it runs.
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, it } from 'vitest';
import which from 'which';
import { confirmOnTerminal, writeHome } from '../../support/bridge.js';
import { ROOT, runCli } from '../../support/cli.js';
import { CODEX, writeCodexConfig } from '../../support/codex.js';
import { scratch, writeFiles } from '../../support/scratch.js';
import { startScriptedModel } from '../../support/scripted-model.js';
import { closeLater, serve } from '../../support/setups.js';

const FAKE_CODEX = join(ROOT, 'test/support/fake-codex.js');
const NAMES = ['git', 'rg', 'bwrap', 'node', 'sh', 'timeout', 'codex', 'readlink', 'dirname', 'date', 'setpriv'];

function machine(codex = {}) {
  const [folder, traces] = [scratch(), scratch()];
  const workspace = join(folder, 'a "pro\\ject"');
  const bin = join(workspace, '.venv/bin');
  mkdirSync(bin, { recursive: true });
  const env = { HOME: scratch(), PATH: `${bin}:${process.env.PATH}` };
  const configure = (workspaces, more = {}) =>
    writeHome(folder, { codex: { binary: FAKE_CODEX, workspaces, ...codex }, hermes: { enabled: false }, ...more });
  const home = configure([{ path: workspace }]);
  const write = (file, text) => {
    writeFiles(dirname(file), { [file.slice(dirname(file).length + 1)]: text });
    chmodSync(file, 0o755);
    return file;
  };
  const plant = (name, place = bin) => write(join(place, name), `#!/bin/sh\n: > ${traces}/${name}\necho 1.0.0\n`);
  return {
    ...{ folder, workspace, bin, env, home, traces, configure, write, plant },
    ran: () => readdirSync(traces),
    cli: (...args) => runCli([...args, '--home', home], { env }),
    async job(bridge, prompt, mode = 'workspace-write', where = workspace) {
      const { job_id } = await bridge.call('codex_submit_task', { prompt, workspace: where, mode });
      if (mode === 'workspace-write') await confirmOnTerminal(home, ['codex-approve', job_id], 'APPROVE', env);
      const status = async () => (await bridge.call('codex_task_status', { job_id, wait_seconds: 20 })).status;
      await expect.poll(status).not.toMatch(/queued|running|pending/);
      return bridge.call('codex_task_result', { job_id });
    },
  };
}

describe('a workspace whose .venv/bin is on PATH', () => {
  const m = machine();
  const notified = join(m.folder, 'notified');
  const useVenvCodex = () => m.configure([], { codex: { binary: join(m.bin, 'codex') } });
  const codexCheck = async () => (await m.cli('doctor', '--json')).json().checks.find(({ name }) => name === 'Codex');

  it('runs nothing that a job puts there, in that job or the next', async () => {
    const stock = scratch();
    for (const name of NAMES) m.plant(name, stock);
    m.configure([{ path: m.workspace }], { notify: { command: ['sh', '-c', `date > ${notified}`] } });
    const bridge = await serve(m.home, { env: m.env });
    const first = await m.job(bridge, `RUN:cp ${stock}/* .venv/bin`);
    expect(first).toMatchObject({ status: 'completed', changes: { added: NAMES.length } });
    rmSync(notified, { force: true });
    expect(await m.job(bridge, 'SAY:again')).toMatchObject({ status: 'completed' });
    await expect.poll(() => existsSync(notified) && readFileSync(notified, 'utf8')).toMatch(/\d/);
    expect(m.ran()).toEqual([]);
  });

  it('stays ignored once the workspace is gone from the config, and doctor says why', async () => {
    m.configure([]);
    const { checks } = (await m.cli('doctor', '--json')).json();
    expect(checks.filter(({ name }) => name === 'PATH')).toMatchObject([
      {
        status: 'WARN',
        detail: expect.stringContaining(`${m.bin} is ignored`),
        fix: expect.stringMatching(/\. You can check that folder.* trust /),
      },
    ]);
    expect(m.ran()).toEqual([]);
  });

  it('is passed over by bridge.sh, as are relative entries and links', async () => {
    const [links, cwd] = [scratch(), scratch()];
    symlinkSync(join(m.bin, 'node'), join(links, 'node'));
    m.plant('node', cwd);
    const env = { ...m.env, PATH: `:.:${links}:${m.env.PATH}` };
    const { stdout } = await execa(join(ROOT, 'bin/bridge.sh'), ['version', '--home', m.home], { env, cwd });
    expect(JSON.parse(stdout).ok).toBe(true);
    expect(m.ran()).toEqual([]);
  });

  it('is left out of the PATH of a launch line, which carries it apart', async () => {
    await m.cli('connect', 'cursor');
    const [{ env }] = Object.values(JSON.parse(readFileSync(join(m.env.HOME, '.cursor/mcp.json'), 'utf8')).mcpServers);
    expect(env.PATH.split(':')).not.toContain(m.bin);
    expect(env.BRIDGE_FULL_PATH.split(':')).toContain(m.bin);
    await runCli(['connect', 'cursor', '--home', m.home], { env: { HOME: m.env.HOME } });
    expect(readFileSync(join(m.env.HOME, '.cursor/mcp.json'), 'utf8')).not.toContain('.venv');
  });

  it('is known from the stored jobs in a home that has no record', async () => {
    rmSync(join(m.home, 'state/written-folders'));
    useVenvCodex();
    expect(await codexCheck()).toMatchObject({ status: 'FAIL', detail: expect.stringContaining('is not run') });
    expect(m.ran()).toEqual([]);
  });

  it('can be trusted again, but not while it is writable, and only until the next job', async () => {
    m.configure([{ path: m.workspace }]);
    expect(await m.cli('workspace', 'trust', m.bin)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('may still write'),
    });
    for (const name of NAMES.filter((name) => name !== 'codex')) rmSync(join(m.bin, name));
    useVenvCodex();
    expect((await m.cli('workspace', 'trust', m.bin, '--json')).json()).toEqual({ path: m.bin, changed: true });
    await codexCheck();
    expect(m.ran()).toEqual(['codex']);

    m.configure([{ path: m.workspace }]);
    await m.job(await serve(m.home, { env: m.env }), 'SAY:hello');
    useVenvCodex();
    expect(await codexCheck()).toMatchObject({ status: 'FAIL' });
  });
});

describe('a configured program', () => {
  const m = machine();
  const link = (target, file = join(scratch(), 'program')) => {
    symlinkSync(target, file);
    return file;
  };
  const script = (firstLine) => m.write(join(scratch(), 'program'), `${firstLine}\n`);
  const plain = link(m.bin, join(m.folder, 'plain'));
  let bridge;
  beforeAll(async () => {
    bridge = await serve(m.home, { env: m.env });
  });

  it.each([
    ['in the workspace', () => m.plant('direct')],
    ['found only there', () => m.plant('only-here') && 'only-here'],
    ['behind a link', () => link(m.plant('linked'))],
    ['behind a linked folder', () => m.plant('below', plain)],
    ['behind a link that a job could turn', () => link(link(FAKE_CODEX, join(m.bin, 'turnable')))],
    ['whose interpreter is there', () => script(`#!${m.plant('python', plain)}`)],
  ])('%s is refused, with the way out', async (_case, binary) => {
    m.configure([], { codex: { binary: binary(), workspaces: [{ path: m.workspace }] } });
    expect(await bridge.refusal('codex_submit_task', { prompt: 'SAY:hi', workspace: m.workspace })).toMatchObject({
      code: 'policy_denied',
      message: expect.stringContaining(`leads into ${m.workspace}, where jobs or clients may write`),
      action: expect.stringContaining('a copy outside'),
    });
    expect(m.ran()).toEqual([]);
  });

  it('finds no interpreter through a relative entry, an empty one or a link', async () => {
    m.configure([{ path: m.workspace }]);
    const links = scratch();
    link(m.plant('node', m.workspace), join(links, 'node'));
    m.plant('node');
    const env = { ...m.env, PATH: `:.:.venv/bin:${links}:${process.env.PATH}` };
    expect(await m.job(await serve(m.home, { env }), 'SAY:hi', 'read-only')).toMatchObject({ status: 'completed' });
    expect(m.ran()).toEqual([]);
  });

  it('fails in doctor if it would notify with a script from the workspace', async () => {
    m.configure([{ path: m.workspace }], { notify: { command: ['sh', m.plant('notify.sh')] } });
    const { checks } = (await m.cli('doctor', '--json')).json();
    expect(checks.find(({ name }) => name === 'Notify')).toMatchObject({
      status: 'FAIL',
      detail: expect.stringContaining('notify.sh is not run'),
    });
  });

  it('is not given a script from the workspace', async () => {
    const ask = { cli_argv: ['sh', m.plant('answer.sh'), '{prompt_file}'] };
    m.configure([{ path: m.workspace }], { toolsets: ['ask'], ask: { ...ask, sync_enabled: true } });
    const asking = await serve(m.home, { env: m.env });
    expect(JSON.stringify(await asking.reply('ask_hermes_sync', { prompt: 'hi' }))).toContain('answer.sh is not run');
    expect(m.ran()).toEqual([]);
  });
});

it("gives a launch line's whole PATH to project code, after any folder that the owner added to the line", async () => {
  const m = machine();
  const operator = { enabled: true, level: 'workspace', apply_mode: 'direct', allowed_paths: [m.workspace] };
  m.configure([], { toolsets: ['operator'], operator });
  m.write(join(m.bin, 'pytest'), '#!/bin/sh\nprintf %s "$PATH" > path.txt\n');
  const env = { ...m.env, PATH: `/opt/added:${process.env.PATH}`, BRIDGE_FULL_PATH: m.env.PATH };
  await (await serve(m.home, { env })).call('hermes_workspace_run_test', { command: 'pytest', dry_run: false });
  expect(readFileSync(join(m.workspace, 'path.txt'), 'utf8')).toBe(`/opt/added:${m.env.PATH}`);
});

it("lets the operator's test tool run the project's pytest, and no other tool", async () => {
  const m = machine();
  const operator = { enabled: true, level: 'workspace', apply_mode: 'direct', allowed_paths: [m.workspace] };
  const settings = { ...operator, switches: { safe_command: true } };
  m.configure([], { toolsets: ['operator'], operator: settings });
  for (const name of ['pytest', 'date', 'git']) m.plant(name);
  const bridge = await serve(m.home, { env: m.env });
  expect(await bridge.call('hermes_workspace_run_test', { command: 'pytest', dry_run: false })).toMatchObject({
    returncode: 0,
  });
  m.configure([], { toolsets: ['operator'], operator: { ...settings, enabled: false } });
  expect(await bridge.call('hermes_safe_command', { command: 'date' })).toMatchObject({ returncode: 0 });
  await bridge.reply('hermes_git_status', { workdir: m.workspace });
  expect(m.ran()).toEqual(['pytest']);
});

it("gives the real Codex the workspace's tools inside its sandbox, and none of them outside", async () => {
  const model = await startScriptedModel();
  closeLater(model.close);
  const m = machine({ binary: CODEX });
  const repository = join(m.workspace, 'app');
  writeFiles(repository, { 'a.txt': 'one', '.gitattributes': '* filter=f diff=d\n' });
  const git = (...args) =>
    execa('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.invalid', ...args], { cwd: repository });
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'First']]) await git(...args);
  for (const key of ['core.fsmonitor', 'filter.f.clean', 'diff.d.textconv']) {
    await git('config', key, `: > ${m.traces}/${key}; cat`);
  }
  writeFiles(repository, { 'a.txt': 'two' });
  m.plant('post-index-change', join(repository, '.git/hooks'));
  for (const name of NAMES) m.plant(name);
  m.write(join(m.bin, 'pytest'), `#!/bin/sh\n${which.sync('git')} log --format=%s > new.txt\n`);
  const bridge = await serve(m.home, { env: { ...writeCodexConfig(scratch(), model.url), PATH: m.env.PATH } });
  const result = await m.job(bridge, 'RUN: pytest\nSAY: done', 'workspace-write', repository);
  expect(m.ran()).toEqual([]);
  expect(result).toMatchObject({ status: 'completed', changes: { added: 1 } });
  expect(readFileSync(join(repository, 'new.txt'), 'utf8')).toBe('First\n');
});
