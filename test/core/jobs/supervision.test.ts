import { spawn } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { requestStop } from '../../../src/core/jobs/lifecycle.js';
import { lookAfter } from '../../../src/core/jobs/supervisors.js';
import { identify, isAlive, pidOf, startTicksOf } from '../../../src/core/os/identity.js';
import { jobChecks } from '../../../src/owner/doctor/jobs.js';
import { auditEvents } from '../../support/bridge.js';
import { scratch } from '../../support/scratch.js';
import { BRIDGE_SECRETS, fakeCodexHome, gone, kill, processIn, SECRET } from './support.js';

vi.mock('node:os', async (original) => {
  const os = await original();
  return { ...os, uptime: vi.fn(os.uptime) };
});

const MEGABYTE = 1_000_000;

/** A job at its HOLD, with `serve` gone, so that nothing looks after it until the test connects again. */
async function unwatchedJob(ending = '') {
  const home = await fakeCodexHome();
  const job_id = await home.submit(`SAY:first\n${home.hold()}\n${ending}`);
  await home.reached();
  await home.client.kill();
  const { supervisor, child } = home.stored(job_id);
  const call = async (tool, args = {}) => (await home.join()).call(tool, { job_id, ...args });
  return { ...home, job_id, supervisor, child, call };
}

describe('with serve gone', () => {
  it('ends a job at its runtime limit', async () => {
    const { submit, hold, client, stored } = await fakeCodexHome({ policy: { max_runtime_seconds: 2 } });
    const id = await submit(hold());
    await client.kill();
    await expect.poll(() => stored(id).state).toBe('timed_out');
    expect(isAlive(stored(id).child)).toBe(false);
    await gone(stored(id).supervisor);
  });

  it('finishes a job, and keeps its answer', async () => {
    const { job_id, release, stored, call } = await unwatchedJob('SAY:second');
    release();
    await expect.poll(() => stored(job_id).state).toBe('completed');
    expect(await call('codex_task_result')).toMatchObject({ answer: 'second', exit_code: 0 });
  });
});

describe('with the supervisor and the agent killed', () => {
  it.each([
    ['ends', 'while no pid can have been reused', 'report', false],
    ['spares', 'once it may be a stranger', "json_set(report, '$.startsBefore', -9000000)", true],
    ['spares', 'for a job that an older version started', "json_remove(report, '$.startsBefore')", true],
  ])("%s an unmarked process in the agent's group %s", async (_verb, _when, report, survives) => {
    const { owner, signals, client, join, submit, hold, reached, stored } = await fakeCodexHome();
    const helper = `env -i sh -c 'echo $$ > ${signals}/helper; exec sleep 600' >/dev/null 2>&1 &`;
    const job_id = await submit(`RUN:${helper}\n${hold()}`);
    await reached();
    const orphan = await processIn(`${signals}/helper`);
    await client.kill();
    await kill(stored(job_id).supervisor);
    await kill(stored(job_id).child);
    owner.db.run(`UPDATE jobs SET report = ${report}`);
    const { terminal } = await (await join()).call('codex_task_status', { job_id, wait_seconds: 60 });
    expect([terminal.last_known_state, isAlive(orphan)]).toEqual(['running', survives]);
  });
});

describe('with the supervisor killed and the agent alive', () => {
  it('stays running, and can be cancelled', async () => {
    const { supervisor, child, call } = await unwatchedJob();
    await kill(supervisor);
    expect((await call('codex_task_status')).status).toBe('running');
    expect(isAlive(child)).toBe(true);
    await call('codex_cancel_task');
    expect((await call('codex_task_status', { wait_seconds: 60 })).status).toBe('cancelled');
    expect(isAlive(child)).toBe(false);
  });

  it('still ends at its runtime limit', async () => {
    const { job_id, owner, supervisor, child, call } = await unwatchedJob();
    await kill(supervisor);
    owner.db.run('UPDATE jobs SET started = started - max_runtime_seconds WHERE id = ?', job_id);
    expect((await call('codex_task_status', { wait_seconds: 60 })).status).toBe('timed_out');
    expect(isAlive(child)).toBe(false);
  });

  it('completes, with each line of its output once', async () => {
    const { job_id, supervisor, stored, release, call } = await unwatchedJob('SAY:second');
    await expect.poll(() => stored(job_id).report.stdout).toBeDefined();
    await kill(supervisor);
    await call('codex_task_status');
    await expect.poll(() => stored(job_id).report.adopted).toBe(true);
    release();
    const { status, output } = await call('codex_task_result', { wait_seconds: 60 });
    expect(status).toBe('completed');
    expect(output.match(/first|second/g)).toEqual(['first', 'second']);
  });
});

describe('with supervisor and agent both gone', () => {
  it('reports an unknown outcome, and never runs the job again', async () => {
    const { home, supervisor, child, call } = await unwatchedJob();
    await kill(supervisor);
    await kill(child);
    expect(await call('codex_task_result', { wait_seconds: 60 })).toMatchObject({
      status: 'unknown_exit',
      answer: 'first',
    });
    expect(auditEvents(home).filter(({ action }) => action === 'start')).toHaveLength(1);
  });

  it('never signals the process that now has their pid', async () => {
    const { job_id, owner, supervisor, child, call } = await unwatchedJob();
    await kill(supervisor);
    await kill(child);
    const heir = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
    onTestFinished(() => heir.kill());
    const heirId = identify(heir.pid);
    const reused = (id) => id.replace(String(pidOf(id)), String(heir.pid));
    owner.db.run('UPDATE jobs SET supervisor = ?, child = ? WHERE id = ?', reused(supervisor), reused(child), job_id);

    await call('codex_cancel_task');
    expect((await call('codex_task_status', { wait_seconds: 60 })).status).toBe('cancelled');
    expect(isAlive(heirId)).toBe(true);
  });
});

describe('with supervisors that die at once', () => {
  /** No supervisor can store output after this. */
  const BREAK = "CREATE TRIGGER broken BEFORE INSERT ON job_texts BEGIN SELECT RAISE(FAIL, 'broken'); END";

  it('pauses before the next one, however often a caller looks', async () => {
    const { job_id, owner, supervisor, stored, release, call } = await unwatchedJob();
    await kill(supervisor);
    owner.db.run('UPDATE jobs SET supervisions = 20 WHERE id = ?', job_id);
    const clock = vi.mocked(uptime);
    onTestFinished(() => clock.mockReset());
    const lookAt = (seconds) => {
      clock.mockReturnValue(startTicksOf(supervisor) / 100 + seconds);
      return lookAfter(owner, stored(job_id)).supervisions;
    };
    expect([0, 1, 9.9, 10.1].map(lookAt)).toEqual([20, 20, 20, 21]);
    release();
    expect((await call('codex_task_status', { wait_seconds: 60 })).status).toBe('completed');
  });

  it('still ends the agent at its limit, and gives up with an unknown outcome', async () => {
    const { submit, hold, reached, release, owner, client, stored, join } = await fakeCodexHome();
    const job_id = await submit(`${hold()}\nSAY:unstorable\n${hold('never')}`);
    await reached();
    await client.kill();
    owner.db.sqlite.exec(BREAK);
    release();
    await gone(stored(job_id).supervisor);
    expect([stored(job_id).state, isAlive(stored(job_id).child)]).toEqual(['running', true]);

    owner.db.run('UPDATE jobs SET supervisions = 7, supervisor = NULL, started = started - max_runtime_seconds');
    expect(await (await join()).call('codex_task_status', { job_id, wait_seconds: 60 })).toMatchObject({
      status: 'unknown_exit',
      terminal: { transition_reason: 'worker_failure' },
    });
    expect(isAlive(stored(job_id).child)).toBe(false);

    const log = `${owner.home.state}/crashes/${job_id}.log`;
    expect(stored(job_id).outcome.cause).toContain(log);
    expect(stored(job_id).outcome.cause).not.toContain('broken');
    expect(readFileSync(log, 'utf8')).toMatch(/SqliteError: broken\n +at /);
    expect(statSync(log).mode & 0o777).toBe(0o600);
    expect(await jobChecks(owner)).toContainEqual(expect.objectContaining({ fix: expect.stringContaining(log) }));
  });

  it('keeps no crash log of a job whose supervisor only printed a warning', async () => {
    const warn = join(scratch({ 'warn.cjs': "process.emitWarning('harmless');" }), 'warn.cjs');
    const { submit, result, owner, stored } = await fakeCodexHome({ env: { NODE_OPTIONS: `--require ${warn}` } });
    const id = await submit('SAY:fine');
    await result(id);
    await gone(stored(id).supervisor);
    expect(readdirSync(join(owner.home.state, 'crashes'))).toEqual([]);
  });

  it('leaves no spool or temporary folder, if each one dies just before it starts the agent', async () => {
    const script = `const fs = require('node:fs'), open = fs.openSync;
      fs.openSync = (path, ...rest) => (String(path).endsWith('.stderr') ? process.exit(1) : open(path, ...rest));`;
    const fault = join(scratch({ 'fault.cjs': script }), 'fault.cjs');
    const { submit, owner } = await fakeCodexHome({ env: { NODE_OPTIONS: `--require ${fault}` } });
    await submit('SAY:never').catch(() => {});
    await expect.poll(() => owner.db.count("SELECT count(*) FROM jobs WHERE state = 'failed'")).toBe(1);
    expect(['spool', 'tmp'].flatMap((name) => readdirSync(join(owner.home.state, name)))).toEqual([]);
  });

  it('leaves none either, if the job is cancelled before the next one starts it', async () => {
    const script = `const fs = require('node:fs'), open = fs.openSync;
      fs.openSync = (path, ...rest) => (String(path).endsWith('.stderr') ? process.kill(process.pid, 'SIGSTOP') : open(path, ...rest));`;
    const fault = join(scratch({ 'fault.cjs': script }), 'fault.cjs');
    const { submit, owner, stored, result } = await fakeCodexHome({ env: { NODE_OPTIONS: `--require ${fault}` } });
    const left = () => ['spool', 'tmp'].flatMap((name) => readdirSync(join(owner.home.state, name)));
    submit('SAY:never').catch(() => {});
    await expect.poll(left).toHaveLength(2);
    const { id } = owner.db.get('SELECT id FROM jobs');
    requestStop(owner, stored(id), 'cancel', { by: 'watchdog' });
    await kill(stored(id).supervisor);
    expect([(await result(id)).status, left()]).toEqual(['cancelled', []]);
  });

  it('points to the stack of one that dies while it loads', async () => {
    const script = "if (process.argv[1].endsWith('supervisor.cjs')) throw new Error('cannot load');";
    const fault = join(scratch({ 'fault.cjs': script }), 'fault.cjs');
    const { submit } = await fakeCodexHome({ env: { NODE_OPTIONS: `--require ${fault}` } });
    const { message } = await submit('SAY:never').catch((error) => error);
    const [, log] = message.match(/keeps dying.* stack in (.*?\.log)/);
    expect(readFileSync(log, 'utf8')).toContain('Error: cannot load');
  });
});

it("keeps the bridge's secrets from the supervisor, the agent's commands and the notify command", async () => {
  const noticed = join(scratch(), 'env');
  const notify = { command: ['sh', '-c', `env > ${noticed}.new; mv ${noticed}.new ${noticed}`] };
  const { submit, hold, reached, release, stored, result } = await fakeCodexHome({
    config: { notify },
    env: BRIDGE_SECRETS,
  });
  const id = await submit(`RUN:env\n${hold()}`);
  await reached();
  const ofSupervisor = readFileSync(`/proc/${pidOf(stored(id).supervisor)}/environ`, 'utf8');
  release();
  const { output } = await result(id);
  await expect.poll(() => existsSync(noticed)).toBe(true);
  for (const environment of [ofSupervisor, output, readFileSync(noticed, 'utf8')]) {
    expect(environment).toContain('PATH=');
    expect(environment).not.toContain(SECRET);
  }
});

describe('endings', () => {
  it('kills an agent that ignores the request to stop', async () => {
    const { submit, hold, reached, client, result } = await fakeCodexHome();
    const job_id = await submit(`IGNORE:SIGTERM\n${hold()}`);
    await reached();
    await client.call('codex_cancel_task', { job_id });
    expect(await result(job_id)).toMatchObject({ status: 'cancelled', exit_code: -9 });
  });

  it.each(['setsid', 'env -i'])('ends what an agent leaves running under %s after a clean exit', async (wrap) => {
    const { submit, signals, hold, release, result } = await fakeCodexHome();
    const id = await submit(
      `RUN:${wrap} sh -c 'echo $$ > ${signals}/pid; exec sleep 600' >/dev/null 2>&1 &\n${hold()}`,
    );
    const leftover = await processIn(join(signals, 'pid'));
    release();
    expect((await result(id)).status).toBe('completed');
    expect(isAlive(leftover)).toBe(false);
  });

  it('says that nothing ran when the agent cannot start, and lets the request be sent again', async () => {
    const binary = join(scratch({ codex: '#!/no/such/interpreter\n' }), 'codex');
    chmodSync(binary, 0o755);
    const { client, workspace } = await fakeCodexHome({ codex: { binary } });
    const send = () => client.refusal('codex_submit_task', { prompt: 'x', workspace, request_id: 'same' });
    expect(await send()).toMatchObject({ code: 'unavailable', action: 'Nothing ran.' });
    await send();
    expect((await client.call('codex_recent_tasks')).jobs).toHaveLength(2);
  });
});

describe('eight processes at once', () => {
  async function race(home, requestIdOf) {
    const clients = [home.client, ...(await Promise.all(Array.from({ length: 7 }, home.join)))];
    const prompt = `RUN:echo started >> ${home.signals}/starts\n${home.hold()}`;
    const replies = await Promise.all(
      clients.map((client, index) =>
        client.reply('codex_submit_task', { prompt, workspace: home.workspace, request_id: requestIdOf(index) }),
      ),
    );
    home.release();
    const results = replies.map(({ structuredContent }) => structuredContent);
    for (const { job_id } of results) if (job_id) await home.result(job_id);
    return { results, starts: readFileSync(join(home.signals, 'starts'), 'utf8').trim().split('\n').length };
  }

  it('start one job for one request_id', async () => {
    const { results, starts } = await race(await fakeCodexHome({ policy: { max_concurrency: 8 } }), () => 'same');
    expect(new Set(results.map(({ job_id }) => job_id)).size).toBe(1);
    expect(results.filter(({ replayed }) => replayed)).toHaveLength(7);
    expect(starts).toBe(1);
  });

  it("never exceed the workspace's concurrency", async () => {
    const { results, starts } = await race(await fakeCodexHome({ policy: { max_concurrency: 3 } }), String);
    expect(results.filter(({ error }) => error?.code === 'busy')).toHaveLength(5);
    expect(starts).toBe(3);
  });
});

describe('large output', () => {
  function diskUse(folder) {
    const names = readdirSync(folder, { recursive: true });
    const blocks = names.map((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.blocks ?? 0);
    return blocks.reduce((sum, count) => sum + count * 512, 0);
  }

  it.each([
    ['lines', 'FLOOD'],
    ['one line', 'BIG'],
  ])('caps 200 MB in %s on disk, also while the job runs, says so, and still gives the answer', async (_form, step) => {
    const home = await fakeCodexHome({ codex: { max_output_bytes: MEGABYTE } });
    const id = await home.submit(`${step}:${200 * MEGABYTE}\n${home.hold()}\nSAY:the answer`);
    await home.reached();
    await expect.poll(() => diskUse(home.home)).toBeLessThan(20 * MEGABYTE);
    home.release();
    const result = await home.result(id);
    expect(result).toMatchObject({ status: 'completed', answer: 'the answer', output_truncated: true });
    expect(result.total_chars).toBeLessThanOrEqual(MEGABYTE + 1);
    expect(diskUse(home.home)).toBeLessThan(10 * MEGABYTE);
  });

  it('keeps the start of an answer past 512 KiB, and all of it in the log', async () => {
    const { submit, result } = await fakeCodexHome();
    const id = await submit(`BIG:${3 * MEGABYTE}`);
    const page = await result(id, { view: 'answer', max_chars: 3 });
    expect(page).toMatchObject({ status: 'completed', output: 'ไxx', output_truncated: true });
    expect(await result(id, { offset: 3 * MEGABYTE })).toMatchObject({
      output: expect.stringMatching(/^x+"}}\n{"type":"turn.completed"/),
      output_truncated: false,
    });
  });
});

it('ends a program that a lost supervisor started and never stored', async () => {
  const { owner, submit, answer, result } = await fakeCodexHome();
  const id = await submit('SAY:done', { mode: 'workspace-write' });
  const stray = spawn('sleep', ['600'], { env: { PATH: process.env.PATH, BRIDGE_JOB: id }, detached: true });
  onTestFinished(() => stray.kill('SIGKILL'));
  owner.db.run('UPDATE jobs SET supervisions = 1');
  await answer(id, 'approved');

  expect((await result(id)).answer).toBe('done');
  await expect.poll(() => stray.signalCode).toBe('SIGKILL');
});
