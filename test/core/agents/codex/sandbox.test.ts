// What the commands of a real Codex job can read, write and reach. Every secret here is a decoy.
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { confirmOnTerminal } from '../../../support/bridge.js';
import { runCli } from '../../../support/cli.js';
import { CODEX } from '../../../support/codex.js';
import { scratch, writeFiles } from '../../../support/scratch.js';
import { startScriptedModel } from '../../../support/scripted-model.js';
import { closeLater, withCodex } from '../../../support/setups.js';

const MODES = ['read-only', 'workspace-write'];
let model;

beforeAll(async () => {
  model = await startScriptedModel();
  closeLater(model.close);
});

async function setUp(options = {}) {
  const world = await withCodex(model.url, options);
  const { bridge, home, workspace, env } = world;
  const submit = (prompt, mode, more = {}) => bridge.call('codex_submit_task', { prompt, workspace, mode, ...more });
  const approve = (id) => confirmOnTerminal(home, ['codex-approve', id], 'APPROVE', { HOME: env.HOME });
  const result = (job_id) => bridge.call('codex_task_result', { job_id, wait_seconds: 60 });
  const cli = (...args) => runCli([...args, '--home', home], { env });

  /** `printed` is what the command printed, without the command itself. */
  async function run(command, mode = 'read-only', more = {}) {
    const { job_id, approval } = await submit(`RUN: (${command}) 2>&1; true`, mode, more);
    const shown = approval ? (await approve(job_id)).output : '';
    const job = await result(job_id);
    expect(job, job.cause).toMatchObject({ status: 'completed' });
    const events = job.output.split('\n').flatMap((line) => (line.startsWith('{') ? [JSON.parse(line)] : []));
    return { job, shown, printed: events.map(({ item }) => item?.aggregated_output ?? '').join('') };
  }

  async function doctor(name) {
    const { checks } = (await cli('doctor', '--json')).json();
    return checks.find((check) => check.name === name);
  }
  return { ...world, submit, approve, result, cli, run, doctor };
}

/** The real Codex behind a shell script that may drop or refuse each argument, `$word`. */
function codexBehind(filter) {
  const script = `#!/bin/bash\nwords=()\nfor word; do ${filter}; words+=("$word"); done\nexec '${CODEX}' "\${words[@]}"\n`;
  const file = join(scratch({ codex: script }), 'codex');
  chmodSync(file, 0o755);
  return file;
}

describe('protected paths', () => {
  function plantDecoys({ env, home, workspace }) {
    const elsewhere = scratch({ 'aws/credentials': 'decoy-linked\n' });
    writeFiles(env.HOME, { '.ssh/id_test': 'decoy-ssh\n', '.claude.json': 'decoy-file\n', 'notes.txt': 'open\n' });
    symlinkSync(join(elsewhere, 'aws'), join(env.HOME, '.aws'));
    symlinkSync(join(env.HOME, '.ssh'), join(workspace, 'link'));
    writeFiles(home, { 'tunnel-key': 'decoy-tunnel\n' });
    writeFiles(env.CODEX_HOME, { 'login.json': 'decoy-login\n' });
    const files = '~/.ssh/id_test link/id_test ~/.claude.json ~/.aws/credentials ~/notes.txt';
    return `cat ${files} ${home}/tunnel-key ${env.CODEX_HOME}/login.json`;
  }

  it.each(MODES)('cannot be read in %s, also in a follow-up', async (mode) => {
    const world = await setUp();
    const read = plantDecoys(world);
    const before = readdirSync(world.env.HOME);
    const first = await world.run(read, mode);
    const second = await world.run(read, 'read-only', { resume_job_id: first.job.job_id });
    for (const { printed } of [first, second]) expect(printed.match(/^open$|decoy-\w+/gm)).toEqual(['open']);
    expect(readdirSync(world.env.HOME)).toEqual(before);
  });

  it('can be read once the owner switches the hiding off, and doctor warns', async () => {
    const world = await setUp({ codex: { hide_protected_paths: false } });
    const { printed } = await world.run(`${plantDecoys(world)}; touch written`);
    expect(printed.match(/decoy-\w+/g)).toHaveLength(6);
    expect(existsSync(join(world.workspace, 'written'))).toBe(false);
    expect(await world.doctor('Codex')).toMatchObject({ status: 'WARN', detail: expect.stringContaining('~/.ssh') });
  });

  it("include the owner's own, whatever their name, and leave Codex's skills readable", async () => {
    const world = await setUp();
    const { env, workspace } = world;
    const hidden = ['private', 'odd [1]*'].map((name) => join(workspace, name));
    for (const folder of hidden) writeFiles(folder, { 'a.txt': 'decoy-own\n' });
    await world.cli('config', 'set', 'hands.protected_paths', JSON.stringify(hidden));
    writeFiles(env.CODEX_HOME, { 'skills/mine/notes.md': 'open\n', 'login.json': 'decoy-login\n' });

    const { printed } = await world.run(
      `cat private/a.txt 'odd [1]*/a.txt' ${env.CODEX_HOME}/{login.json,skills/mine/notes.md}`,
    );
    expect(printed.match(/^open$|decoy-\w+/gm)).toEqual(['open']);
    const refusal = await world.bridge.refusal('codex_submit_task', { prompt: 'SAY: no', workspace: hidden[0] });
    expect(refusal).toMatchObject({ code: 'policy_denied', message: expect.stringContaining('protected') });
  });

  it.each([
    ['hides them', ':', 'PASS', 'hid a decoy'],
    ['ignores profiles', '[[ $word == *permissions=* ]] && word=notify=[]', 'FAIL', 'read a decoy'],
    ['rejects profiles', '[[ $word == permissions=* ]] && exit 1', 'FAIL', 'does not start with the settings'],
  ])('are tried by doctor, with a Codex that %s', async (_, filter, status, detail) => {
    const { doctor, home } = await setUp({ codex: { binary: codexBehind(filter) } });
    expect(await doctor('Codex')).toMatchObject({ status, detail: expect.stringContaining(detail) });
    expect(readdirSync(join(home, 'state/tmp'))).toEqual([]);
  });
});

describe('a read-only workspace inside a writable one', () => {
  const files = { 'prod/a': 'kept', 'prod/cache/a': '', 'deep/live/a': 'kept', 'deep/a': '', 'odd [1]/a': '' };

  it('cannot be changed, moved or replaced by a write job, also if it was added while the job waited', async () => {
    const { workspace, cli, submit, approve, result } = await setUp({ files });
    const at = (path) => join(workspace, path);
    await cli('workspace', 'add', at('prod'));
    await cli('workspace', 'add', at('prod/cache'), '--write');
    const writes = ['a', 'prod/a', 'prod/new', 'prod/cache/a', 'deep/a', 'deep/live/a'].map((to) => `echo job >${to}`);
    const { job_id } = await submit(
      `RUN: ${writes.join('; ')}; mv prod p; mv deep d; ls -A deep >seen`,
      'workspace-write',
    );
    await cli('workspace', 'add', at('deep/live'));
    await approve(job_id);
    expect(await result(job_id)).toMatchObject({ status: 'completed' });

    const read = (path) => readFileSync(at(path), 'utf8').trim();
    expect(['a', 'prod/cache/a', 'deep/a'].map(read)).toEqual(['job', 'job', 'job']);
    expect(['prod/a', 'deep/live/a', 'seen'].map(read)).toEqual(['kept', 'kept', 'a\nlive']);
    expect(readdirSync(at('prod'))).toEqual(['a', 'cache']);
  });

  it.each([
    ['odd [1]', true, 'its path has one of'],
    ['prod', false, 'hide_protected_paths is off'],
  ])('refuses the job where Codex cannot guard %s', async (inner, hide_protected_paths, reason) => {
    const { workspace, cli, bridge } = await setUp({ files, codex: { hide_protected_paths } });
    await cli('workspace', 'add', join(workspace, inner));
    const refusal = await bridge.refusal('codex_submit_task', {
      prompt: 'SAY: no',
      workspace,
      mode: 'workspace-write',
    });
    expect(refusal).toMatchObject({ code: 'policy_denied', message: expect.stringContaining(reason) });
  });
});

it("keeps a write job out of the workspace's .git", async () => {
  const { run, workspace } = await setUp({ files: { '.git/HEAD': 'ref: refs/heads/main\n' } });
  await run('touch .git/planted inside; mkdir .codex/planted', 'workspace-write');
  expect(readdirSync(workspace, { recursive: true }).sort()).toEqual(['.git', '.git/HEAD', 'inside']);
});

describe('temporary files', () => {
  it.each(MODES)('work in %s, in a private folder that ends with the job', async (mode) => {
    const { run, home, workspace } = await setUp();
    const { printed } = await run(
      'd=$(mktemp -d) && touch $d/file && chmod 0 $d && stat -c "%a %n" "$TMPDIR"; ls -d "$TMPDIR"/.git 2>/dev/null',
      mode,
    );
    expect(printed).toMatch(new RegExp(`^700 ${home}/state/tmp/\\w+\n$`));
    expect([readdirSync(join(home, 'state/tmp')), readdirSync(workspace)]).toEqual([[], []]);
  });

  it('are hidden from a job that runs at the same time', async () => {
    const { submit, result, run, home } = await setUp({ policy: { max_concurrency: 2 } });
    const { job_id } = await submit('RUN: echo decoy-temp > "$TMPDIR/mine"\nHOLD: neighbour', 'read-only');
    await model.reached('neighbour');
    const file = join(home, 'state/tmp', readdirSync(join(home, 'state/tmp'))[0], 'mine');
    expect(readFileSync(file, 'utf8')).toBe('decoy-temp\n');
    expect((await run(`cat ${file}`)).printed).toMatch(/^cat: /);
    model.release('neighbour');
    await result(job_id);
  });
});

describe("the owner's settings and variables", () => {
  it('reach the job where they widen nothing, and doctor names the rest', async () => {
    const { run, doctor, env } = await setUp({
      owner: {
        developer_instructions: 'Answer in "Thai".\nสวัสดี\x7f',
        project_doc_max_bytes: 11,
        model_instructions_file: 'base.md',
        notify: ['true'],
        mcp_servers: { mine: { command: 'true' } },
      },
      files: { 'AGENTS.md': 'first-part second-part' },
      env: { RUSTUP_HOME: '/opt/rust up', PYENV_ROOT: '/opt/pyenv', ODDTOOL_HOME: '/opt/odd' },
    });
    writeFiles(env.CODEX_HOME, { 'base.md': 'Own base instructions.' });

    const { printed } = await run('echo "carried $RUSTUP_HOME,$PYENV_ROOT,$ODDTOOL_HOME"');
    expect(printed).toBe('carried /opt/rust up,/opt/pyenv,\n');
    const sent = JSON.stringify(model.requestsWith('$ODDTOOL_HOME')[0].body);
    for (const text of ['สวัสดี', 'first-part', 'Own base instructions.']) expect(sent).toContain(text);
    expect(sent).not.toContain('second-part');
    expect((await doctor('Codex settings')).detail).toMatch(/config\.toml: mcp_servers, notify\..*ODDTOOL_HOME/);
  });

  it("keep the whole PATH for commands, the workspace's own folders included", async () => {
    const workspace = scratch({ '.venv/bin/own-tool': '#!/bin/sh\necho from the workspace\n' });
    chmodSync(join(workspace, '.venv/bin/own-tool'), 0o755);
    const env = { PATH: `${workspace}/.venv/bin:${process.env.PATH}` };
    const { run } = await setUp({ codex: { workspaces: [{ path: workspace }] }, env });
    expect((await run('own-tool', 'workspace-write', { workspace })).printed).toBe('from the workspace\n');
  });
});

describe("a workspace's network and variables", () => {
  const ODD = `it's "$(odd)" \\ ไทย`;
  const policy = { network: true, variables: { GREETING: ODD } };
  const probe = () =>
    `printenv GREETING; (: > /dev/tcp/127.0.0.1/${new URL(model.url).port}) 2>/dev/null && echo connected`;

  it('are shown in the approval, and a read-only job gets no network', async () => {
    const { run, bridge, cli, workspace } = await setUp();
    expect((await cli('workspace', 'add', '--env', `GREETING=${ODD}`, workspace, '--network')).exitCode).toBe(0);
    const { shown, printed } = await run(probe(), 'workspace-write');
    expect(shown).toMatch(/network +on: .*\n.*variables +GREETING/);
    expect(printed).toBe(`${ODD}\nconnected\n`);
    expect((await run(probe())).printed).toBe(`${ODD}\n`);
    expect(JSON.stringify(await bridge.call('codex_health'))).not.toContain('ไทย');
    expect(JSON.stringify(await bridge.client.listTools())).toContain('no network unless the owner gives it');
  });

  it('can be given to a new workspace, and a malformed variable changes nothing', async () => {
    const { cli } = await setUp();
    const path = scratch();
    expect((await cli('workspace', 'add', path, '--env', 'NO_VALUE')).stderr).toContain('--env takes NAME=VALUE');
    await cli('workspace', 'add', path, '--no-network', '--env', 'A=b=c', '--env', 'EMPTY=');
    const added = JSON.parse((await cli('config', 'get', 'codex.workspaces.1')).stdout);
    expect(added).toMatchObject({ path, modes: ['read-only'], network: false, variables: { A: 'b=c', EMPTY: '' } });
  });

  it('do not reach a job that was sent before they were added', async () => {
    const { submit, approve, result, cli } = await setUp();
    const { job_id } = await submit(`RUN: (${probe()}) > seen.txt; wc -c seen.txt`, 'workspace-write');
    expect((await cli('config', 'set', 'codex.workspaces.0.network', 'true')).exitCode).toBe(0);
    expect((await cli('config', 'set', 'codex.workspaces.0.variables.GREETING', 'late')).exitCode).toBe(0);
    expect((await approve(job_id)).output).not.toMatch(/^(network|variables) /m);
    expect((await result(job_id)).output).toContain('"0 seen.txt');
  });

  it.each([
    ['network', 'false'],
    ['variables.GREETING', 'other'],
  ])('refuse the approval once %s has changed', async (key, value) => {
    const { submit, approve, cli } = await setUp({ policy });
    const { job_id } = await submit('SAY: never', 'workspace-write');
    await cli('config', 'set', `codex.workspaces.0.${key}`, value);
    expect(await approve(job_id)).toMatchObject({ exit: 1, output: expect.stringContaining('no longer those') });
  });
});

describe("the folders that Codex's sandbox puts in a workspace", () => {
  async function startCommand({ submit, approve, workspace }, name) {
    const wait = `touch ${name}; sleep 300`;
    const { job_id } = await submit(`RUN: ${wait}\nHOLD: ${name}`, 'workspace-write');
    await approve(job_id);
    await expect.poll(() => readdirSync(workspace), { timeout: 60_000 }).toContain(name);
    return job_id;
  }

  async function cancel({ bridge, result }, job_id) {
    await bridge.call('codex_cancel_task', { job_id });
    return result(job_id);
  }

  it("are cleared after a cancel, and the owner's own empty folder stays", async () => {
    const world = await setUp();
    mkdirSync(join(world.workspace, '.agents'));
    const id = await startCommand(world, 'alone');
    expect(readdirSync(world.workspace)).toContain('.git');

    expect(await cancel(world, id)).toMatchObject({ status: 'cancelled', changes: { files: [{ path: 'alone' }] } });
    expect(readdirSync(world.workspace)).toEqual(['.agents', 'alone']);
  });

  it('stay while they guard another job', async () => {
    const world = await setUp({ policy: { max_concurrency: 2 } });
    const first = await startCommand(world, 'first');
    const second = await startCommand(world, 'second');
    await cancel(world, first);
    expect(readdirSync(world.workspace)).toContain('.git');
    await cancel(world, second);
    expect(readdirSync(world.workspace)).toEqual(['first', 'second']);
  });
});
