import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { identify } from '../../../src/core/os/identity.js';
import { confirmOnTerminal } from '../../support/bridge.js';
import { fakeCodexHome, kill } from './support.js';

const WRITE = { mode: 'workspace-write' };

describe('an approval at the concurrency limit', () => {
  it('queues the job, which then starts once, in the order of approval, with no server running', async () => {
    const { home, client, signals, submit, write, answer, stored, hold, reached, release } = await fakeCodexHome();
    const trace = (name) => `RUN:echo ${name} >> ${signals}/trace; sleep 0.2; echo ${name} >> ${signals}/trace`;
    const [late, early, cancelled] = [
      await submit(trace('late'), WRITE),
      await submit(trace('early'), WRITE),
      await submit(trace('cancelled'), WRITE),
    ];
    await write(hold());
    await reached();

    const { exit, output } = await confirmOnTerminal(home, ['codex-approve', early], 'Approve');
    expect([exit, output]).toEqual([0, expect.stringContaining('queued, and starts by itself when there is room')]);
    await answer(cancelled, 'approved');
    await answer(late, 'approved');
    expect(await client.call('codex_cancel_task', { job_id: cancelled })).toMatchObject({ status: 'cancelled' });
    await client.kill();
    await kill(stored(early).supervisor);
    expect(existsSync(`${signals}/trace`)).toBe(false);

    release();
    await expect.poll(() => stored(late).state).toBe('completed');
    expect(readFileSync(`${signals}/trace`, 'utf8')).toBe('early\nearly\nlate\nlate\n');
  });

  it('does not count the edits of the job ahead as its own', async () => {
    const { write, result, hold, release } = await fakeCodexHome();
    await write(`${hold()}\nRUN:touch first`);
    const second = await write('RUN:touch second');
    release();
    expect(await result(second)).toMatchObject({ changes: { files: [{ path: 'second' }] }, warnings: [] });
  });

  it('fails the job if the one ahead swaps its workspace for a link', async () => {
    const { workspace, signals, write, result, hold, release } = await fakeCodexHome();
    mkdirSync(join(workspace, 'inner'));
    await write(`${hold()}\nRUN:rmdir inner && ln -s ${signals} inner`);
    const id = await write('RUN:touch escaped', { workspace: join(workspace, 'inner') });
    release();
    expect(await result(id)).toMatchObject({ status: 'failed', cause: expect.stringContaining('replaced by a link') });
    expect(existsSync(join(signals, 'escaped'))).toBe(false);
  });

  it('runs two turns of one conversation one after the other, though the slot has room for both', async () => {
    const { submit, write, answer, result, stored, hold, release } = await fakeCodexHome({
      policy: { max_concurrency: 2 },
    });
    const resume_job_id = (await result(await submit('SAY:hello'))).job_id;
    const [first, second] = [await submit(hold(), { ...WRITE, resume_job_id }), await write(hold(), { resume_job_id })];
    await expect.poll(() => stored(second).state).toBe('running');
    expect((await answer(first, 'approved')).state).toBe('queued');
    release();
    expect((await result(first)).status).toBe('completed');
  });

  it('is refused while a supervisor of version 0.1.0, which knows no queue, holds the job', async () => {
    const { owner, submit, write, answer, stored, hold, release } = await fakeCodexHome();
    await write(hold());
    const id = await submit('SAY:hello', WRITE);
    owner.db.run('UPDATE jobs SET origin = NULL, supervisor = ? WHERE id = ?', identify(process.pid), id);
    await expect(answer(id, 'approved')).rejects.toMatchObject({ code: 'busy' });
    expect(stored(id).state).toBe('awaiting_approval');
    release();
  });
});
