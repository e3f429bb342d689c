import { beforeAll, describe, expect, it } from 'vitest';
import { withFakeHermes } from '../../support/setups.js';
import { gate, ownerOf, withWriteJobs } from './support.js';

let jobs: Awaited<ReturnType<typeof withWriteJobs>>;
beforeAll(async () => {
  jobs = await withWriteJobs();
});

const stateOf = async (job_id: string) => (await jobs.client.call('codex_task_status', { job_id })).status;

describe('bridge jobs', () => {
  it('lists, shows and transcribes a job, with its text made safe for a terminal', async () => {
    const id = await jobs.run(jobs.project(), 'Tidy \x1b[2J up\nRUN:echo hi | tee new; exit 2\nSAY:ทำแล้ว\x1b[2J');
    const [list, show, logs, raw] = await Promise.all([
      jobs.cli('jobs', 'list'),
      jobs.cli('jobs', 'show', id),
      jobs.cli('jobs', 'logs', id),
      jobs.cli('jobs', 'logs', id, '--raw'),
    ]);
    expect(list.stdout).toMatch(new RegExp(`${id.slice(0, 14)} +completed +\\d+ s +test client +Tidy`));
    expect(show.stdout).toMatch(/Answer:\n {2}│ ทำแล้ว.*\n\nChanges: 1 file, \+1 -0\n +added +new +\+1 -0/);
    expect(logs.stdout.split('\n')).toEqual([
      'command  echo hi | tee new; exit 2',
      '         │ hi',
      '         │ (exit code 2)',
      String.raw`message  ทำแล้ว\u001b[2J`,
    ]);
    expect(JSON.parse(raw.stdout.split('\n')[0]).type).toBe('thread.started');
    for (const { stdout } of [list, show, logs, raw]) expect(stdout).not.toContain('\x1b');
  });

  it('refuses to list more than 10,000 jobs', async () => {
    expect((await jobs.cli('jobs', 'list', '--limit', '10001')).exitCode).toBe(2);
  });

  it('follows a job until it ends', async () => {
    const hold = gate();
    const id = await jobs.start(jobs.project(), `SAY:first\nHOLD:${hold.path}\nSAY:second`);
    const terminal = jobs.terminal('jobs', 'logs', id, '--follow');
    await terminal.waitFor('first');
    hold.open();
    expect(await terminal.exited).toBe(0);
    expect(terminal.output()).toBe('message  first\nmessage  second\nThe job is completed.\n');
  });

  it('resolves an unknown outcome once, by the run id, and lets a request that never ran be sent again', async () => {
    const { hermes, home, bridge } = await withFakeHermes();
    const { cli } = ownerOf(home);
    const request = { prompt: 'Work', request_id: 'once' };
    const { run_id } = await bridge.call('hermes_submit_task', request);
    (await hermes.nextRun()).forget();
    await bridge.call('hermes_task_status', { run_id, wait_seconds: 60 });

    expect((await cli('jobs', 'cancel', run_id)).stderr).toContain('bridge jobs resolve hermes_');
    expect((await cli('jobs', 'resolve', run_id, '--as', 'not-run', '--json')).json().state).toBe('failed');
    expect((await cli('jobs', 'resolve', run_id, '--as', 'completed')).stderr).toContain('this job is failed');
    expect((await bridge.call('hermes_submit_task', request)).run_id).not.toBe(run_id);
  });
});

describe('bridge approvals', () => {
  const QUESTION = 'press Enter to skip: ';

  it('lists for a script, and asks about each request on a terminal', async () => {
    const folder = jobs.project();
    const long = `${'word '.repeat(4000)}the very end`;
    const ids = [];
    for (const prompt of [long, 'second', 'third']) ids.push(await jobs.submit(folder, prompt));
    const { approvals } = (await jobs.cli('approvals', '--json')).json();
    expect(approvals).toMatchObject([
      { job_id: ids[0], prompt: long, workspace: folder, caller: 'test client' },
      {},
      {},
    ]);
    expect((await jobs.cli('approvals')).stdout).toMatch(/the very end.*\(in \d+ min\).*second.*third/s);

    const terminal = jobs.terminal('approvals');
    for (const typed of ['y', 'approve', 'DENY', '']) {
      await terminal.waitFor(QUESTION);
      terminal.type(`${typed}\r`);
    }
    expect(await terminal.exited).toBe(0);
    await jobs.end(ids[0]);
    expect(await Promise.all(ids.map(stateOf))).toEqual(['completed', 'denied', 'pending_local_approval']);
    await jobs.client.call('codex_cancel_task', { job_id: ids[2] });
  });

  it('watches: rings, ignores what was typed ahead, and drops a request that goes away', async () => {
    const terminal = jobs.terminal('approvals', '--watch');
    await terminal.waitFor('Watching');
    terminal.type('approve\r');
    await terminal.waitFor('approve');
    const id = await jobs.submit(jobs.project(), 'unseen');
    await terminal.waitFor(QUESTION);
    expect(terminal.raw()).toContain('\x07');

    await jobs.client.call('codex_cancel_task', { job_id: id });
    await terminal.waitFor('answered elsewhere');
    expect(await stateOf(id)).toBe('denied');

    const next = await jobs.submit(jobs.project(), 'seen');
    await terminal.waitFor(QUESTION);
    terminal.type('\x03');
    expect(await terminal.exited).toBe(0);
    expect((await jobs.cli('jobs', 'cancel', next)).stdout).toContain('is cancelled');
  });

  it("answers a Hermes run's command, which the transcript then shows", async () => {
    const { hermes, home, bridge } = await withFakeHermes();
    const { cli, terminal: open } = ownerOf(home);
    const { run_id } = await bridge.call('hermes_submit_task', { prompt: 'Clean up', request_id: 'a' });
    const run = await hermes.nextRun();
    await run.watched();
    run.emit({ event: 'tool.started', tool: 'terminal', preview: 'rm -r build' });
    const choice = run.askApproval('rm -r build');
    const terminal = open('approvals', '--watch');
    await terminal.waitFor('│ rm -r build');
    await terminal.waitFor(QUESTION);
    terminal.type('approve\r');
    expect(await choice).toBe('once');
    await terminal.waitFor('Approved.');
    run.complete('Clean.');

    const { stdout } = await cli('jobs', 'logs', run_id.slice(4, 12), '--follow', '--json');
    expect(stdout.split('\n').map((line) => JSON.parse(line).text)).toEqual([
      'rm -r build',
      'Asked for approval (recursive delete)',
      'rm -r build',
      'Approved',
      'Clean.',
    ]);
  });
});
