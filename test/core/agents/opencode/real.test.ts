import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { opencodeChecks } from '../../../../src/core/agents/opencode/checks.js';
import { identify, isAlive, listProcesses, startedWithVariable } from '../../../../src/core/os/identity.js';
import { startProgram } from '../../../../src/core/os/start.js';
import { FAMILY_VARIABLE, terminate } from '../../../../src/core/os/terminate.js';
import { OPENCODE, OPENCODE_MODEL, writeOpenCodeConfig } from '../../../support/opencode.js';
import { scratch } from '../../../support/scratch.js';
import { startScriptedModel } from '../../../support/scripted-model.js';
import { processIn } from '../../jobs/support.js';
import { openCodeHome } from './support.js';

// A test here starts OpenCode up to four times, which is slow on a busy machine.
vi.setConfig({ testTimeout: 300_000 });

let model;
beforeAll(async () => {
  model = await startScriptedModel();
});
afterAll(() => model.close());

/** `folder` holds OpenCode's own files. Tests share it, since a first start costs seconds. */
function realHome(major, folder, { execution = {}, config = {}, files = {} } = {}) {
  const env = { ...writeOpenCodeConfig(folder, model.url, { major, config }), PWD: '/' };
  // The bridge's own setting takes its place.
  delete env.OPENCODE_DISABLE_PROJECT_CONFIG;
  return openCodeHome(OPENCODE[major], { env, files, execution: { ignore_project_config: true, ...execution } });
}

/** Everything that OpenCode starts inherits its data folder, and so does `serve`. */
function leftBehind({ env, client }) {
  return listProcesses().filter(
    ({ pid }) => pid !== client.pid && startedWithVariable(pid, 'XDG_DATA_HOME', env.XDG_DATA_HOME),
  );
}

describe.each([1, 2])('the real OpenCode %i', (major) => {
  const folder = scratch();

  it('runs a job despite a failed command, reports its real changes, and resumes it', async () => {
    const project = { 'opencode.json': JSON.stringify({ permission: { '*': 'deny' } }) };
    const home = await realHome(major, folder, { files: project });
    const prompt = `Remember plum-${major}.\nRUN:exit 3\nRUN:mktemp >> README.md\nWRITE:notes.txt a note\nSAY:Added it.`;
    const ack = await home.submit(prompt);
    expect(ack.job_id).toMatch(/^oct_[0-9a-f]{24}$/);
    expect(ack.session_id).toMatch(/^ses_[0-9a-f]{32}$/);

    const first = await home.ended(ack, { view: 'diff' });
    expect(first).toMatchObject({
      status: 'completed',
      transition_reason: 'response_completed',
      exit_code: 0,
      answer: 'Added it.',
      usage: { input_tokens: 400, output_tokens: 40 },
      changes: { added: 1, changed: 1, deleted: 0, lines_added: 2 },
    });
    expect(first.content).toContain('+a note');
    const [, tempFolder] = first.content.match(/^\+(.*\/state\/tmp\/\w+)\/tmp\./m);
    expect(existsSync(tempFolder)).toBe(false);

    const second = await home.ended(await home.submit(`Again-${major}.\nSAY:Resumed.`, { session_id: ack.session_id }));
    expect(second).toMatchObject({ status: 'completed', session_id: ack.session_id, answer: 'Resumed.' });
    expect(model.requestsWith(`Again-${major}`)[0].text).toContain(`plum-${major}`);
    await expect.poll(() => leftBehind(home)).toEqual([]);
  });

  it('does not report a refused permission as success', async () => {
    const home = await realHome(major, folder, { config: { permission: { bash: 'ask' } } });
    const result = await home.run('RUN:touch asked.txt\nSAY:Finished.');
    expect(result).toMatchObject({ status: 'permission_required', result_reason: 'native_permission_request' });
    expect(result).toMatchObject({ exit_code: 0, changes: { added: 0 } });
  });

  it('ends a job at its runtime limit', async () => {
    const home = await realHome(major, folder, { execution: { max_runtime_seconds: 3 } });
    const result = await home.run('HOLD:never\nSAY:late');
    expect(result).toMatchObject({ status: 'failed', transition_reason: 'runtime_deadline', answer: null });
    await expect.poll(() => leftBehind(home)).toEqual([]);
  });

  it('cancels a job with its shells, also one that left its session', async () => {
    const home = await realHome(major, folder);
    const escapes = "setsid sh -c 'echo $$ > escaped.pid; exec sleep 600' > /dev/null 2>&1 &";
    const ack = await home.submit(`RUN:${escapes} echo $$ > shell.pid; sleep 600\nSAY:late`);
    const shells = await Promise.all(['shell.pid', 'escaped.pid'].map((name) => processIn(join(home.workspace, name))));

    await home.client.call('opencode_cancel_task', { job_id: ack.job_id });
    const result = await home.ended(ack);
    expect(result).toMatchObject({ status: 'cancelled', transition_reason: 'cancel_requested', changes: { added: 2 } });
    expect(shells.filter(isAlive)).toEqual([]);
    await expect.poll(() => leftBehind(home)).toEqual([]);
  });
});

describe("the real OpenCode 2's shared service", () => {
  /** Starts OpenCode as its owner would, and returns a way to kill it with all that it started. */
  function startBare({ env }, cwd, args, input = '') {
    const mark = crypto.randomUUID();
    const own = { ...env, PWD: cwd, OPENCODE_DISABLE_PROJECT_CONFIG: '1', [FAMILY_VARIABLE]: mark };
    const launch = { file: OPENCODE[2], args, env: own, cwd };
    const child = startProgram(launch, { stdio: ['pipe', 'ignore', 'ignore'], detached: true });
    child.stdin.end(input);
    const family = { root: identify(child.pid), mark };
    const end = () => terminate(family, 'SIGKILL');
    onTestFinished(end);
    return end;
  }

  it("revives the owner's interrupted run, but no job that was cancelled or killed", async () => {
    const home = await realHome(2, scratch());
    const script = (name) => `HOLD:${name}\nWRITE:${name}.txt revived\nSAY:done`;

    const cancelled = await home.submit(script('cancelled'));
    await model.reached('cancelled');
    await home.client.call('opencode_cancel_task', { job_id: cancelled.job_id });
    expect((await home.ended(cancelled)).status).toBe('cancelled');

    const killed = await home.submit(script('killed'));
    await model.reached('killed');
    await terminate({ root: home.stored(killed.job_id).child, mark: killed.job_id }, 'SIGKILL');
    expect((await home.ended(killed)).status).toBe('failed');

    const endOwnRun = startBare(home, home.workspace, ['run', '--standalone', '-m', OPENCODE_MODEL], script('own'));
    await model.reached('own');
    await endOwnRun();

    const asked = () => ['cancelled', 'killed'].map((name) => model.requestsWith(`HOLD:${name}`).length);
    const before = asked();
    for (const name of ['cancelled', 'killed', 'own']) model.release(name);
    startBare(home, scratch(), ['serve', '--service', '--hostname', '127.0.0.1', '--port', '0']);
    await expect.poll(() => existsSync(join(home.workspace, 'own.txt'))).toBe(true);
    expect(asked()).toEqual(before);
  });
});

it("continues an imported session of OpenCode 2 outside the owner's database", async () => {
  const home = await realHome(2, scratch(), { execution: { require_approval: true } });
  const env = { ...home.env, PWD: home.workspace, OPENCODE_DISABLE_PROJECT_CONFIG: '1' };
  const asOwner = (args, input = '') =>
    execa(OPENCODE[2], [...args, '--standalone'], { env, extendEnv: false, cwd: home.workspace, input });
  // A job as the import leaves it.
  const { job_id, session_id } = await home.submit('never sent');
  await asOwner(['run', '--title', 'old', '--session', session_id], 'Remember quince.\nSAY:Noted.');
  const imported = "state = 'completed', started = 1, spec = json_set(spec, '$.database', NULL)";
  home.owner.db.run(`UPDATE jobs SET ${imported} WHERE id = ?`, job_id);

  // The denied turn has copied the session already.
  await home.answer((await home.submit('never sent', { session_id })).job_id, 'denied');
  const turn = await home.submit('Imported again.\nSAY:Resumed.', { session_id });
  await home.answer(turn.job_id, 'approved');
  expect(await home.ended(turn)).toMatchObject({ status: 'completed', answer: 'Resumed.' });
  expect(model.requestsWith('Imported again')[0].text).toContain('quince');
  const original = (await asOwner(['session', 'export', session_id])).stdout;
  expect(original).toContain('quince');
  expect(original).not.toContain('Imported again');
});

it('has doctor name a key of OpenCode 2 that jobs lack, with a command that copies it', async () => {
  const { home, owner, env } = await realHome(2, scratch());
  const login = { id: 'cred_1', integrationID: 'scripted', label: 'test', value: { type: 'key', key: 'made-up' } };
  const options = { env, extendEnv: false, cwd: scratch(), input: JSON.stringify([{ ...login, active: true }]) };
  await execa(OPENCODE[2], ['auth', 'import', '--standalone'], options);

  const inherited = process.env;
  process.env = { ...env };
  const checks = await opencodeChecks(owner).finally(() => {
    process.env = inherited;
  });
  const logins = checks.find(({ name }) => name === 'OpenCode logins');
  expect(logins).toMatchObject({ status: 'WARN', detail: 'Jobs cannot use your stored login for scripted.' });
  expect(JSON.stringify(checks)).not.toContain('made-up');

  await execa('sh', ['-c', logins.fix.replace('Give them a copy of all your keys: ', '')], options);
  const asJob = { ...options, env: { ...env, OPENCODE_DB: join(home, 'state/opencode/opencode.db') } };
  expect((await execa(OPENCODE[2], ['auth', 'export', '--standalone'], asJob)).stdout).toContain('made-up');
});
