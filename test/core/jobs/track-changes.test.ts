import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { overlapsOf } from '../../../src/core/jobs/job-changes.js';
import { applyUndo } from '../../../src/core/workspace/changes/undo.js';
import { describeNeeding } from '../../support/needs.js';
import { scratch } from '../../support/scratch.js';
import { fakeCodexHome, gone, kill, openHome } from './support.js';

const codes = ({ warnings }) => warnings.map(({ code }) => code);

describeNeeding({ git: 'git' }, "a write job's changes", () => {
  it('are listed whatever made them, and paged as a patch without protected content', async () => {
    const { write, result } = await fakeCodexHome({ files: { 'old.txt': 'a\nb\n', 'kept.txt': 'x\n' } });
    const id = await write('RUN:rm old.txt; echo ไทย😀 >> kept.txt; echo TOP=secret > .env\nSAY:I changed nothing.');
    const { changes, total_chars } = await result(id, { view: 'diff' });
    expect(changes).toMatchObject({ added: 1, changed: 1, deleted: 1, lines_removed: 2, overlapped: false });

    let patch = '';
    for (let offset = 0; offset !== null; ) {
      const page = await result(id, { view: 'diff', offset, max_chars: 100 });
      patch += page.output;
      offset = page.next_offset;
    }
    expect([...patch]).toHaveLength(total_chars);
    expect(patch).toContain('+ไทย😀');
    expect(patch).toContain('# .env: added; its content is protected');
    expect(patch).not.toContain('secret');
  });

  it('give way to a full page, as does the answer, so that a reply stays within 40,000 characters', async () => {
    const { write, result, client } = await fakeCodexHome();
    const files = `RUN:for n in $(seq 60); do echo x > ${'long-name-'.repeat(6)}$n; done`;
    async function fullPage(text) {
      const job_id = await write(
        `${files}; date +%N | tee -a long* > /dev/null\nSAY:${text.repeat(25_000 / [...text].length)}`,
      );
      await result(job_id);
      const reply = await client.reply('codex_task_result', { job_id, view: 'answer', max_chars: 24_000 });
      const small = await client.reply('codex_task_result', { job_id, max_chars: 1 });
      expect([...small.content[0].text].length).toBeLessThanOrEqual(40_000);
      expect(small.structuredContent.changes.files.length).toBeGreaterThan(30);
      return { ...reply.structuredContent, chars: [...reply.content[0].text].length };
    }
    for (const text of ['😀', 'abc"']) {
      const { chars, output, answer, answer_truncated, changes } = await fullPage(text);
      expect([...output]).toHaveLength(24_000);
      expect(chars).toBeLessThanOrEqual(40_000);
      expect([answer.startsWith(text), answer_truncated, changes.files_truncated]).toEqual([true, true, true]);
    }
    // This page is over the limit by itself.
    const escaped = await fullPage('\u0001');
    expect(escaped.chars).toBeLessThanOrEqual(40_000);
    expect(escaped.next_offset).toBe(escaped.output.length);
  });

  it('are not recorded for a read-only job', async () => {
    const { submit, result, client } = await fakeCodexHome();
    const job_id = await submit('SAY:hi');
    expect((await result(job_id)).changes).toBeNull();
    expect((await client.refusal('codex_task_result', { job_id, view: 'diff' })).code).toBe('not_found');
  });

  it.each([
    ['failed', 'EXIT:1', () => {}],
    ['cancelled', 'HOLD:never', ({ client }, job_id) => client.call('codex_cancel_task', { job_id })],
    ['timed_out', 'HOLD:never', ({ owner }) => owner.db.run('UPDATE jobs SET started = started - max_runtime_seconds')],
  ])('are recorded, and can be undone, when it is %s', async (status, ending, end) => {
    const home = await fakeCodexHome({ files: { 'a.txt': 'before\n' } });
    const id = await home.write(`RUN:echo after > a.txt\nRUN:touch ${home.signals}/go.reached\n${ending}`);
    await home.reached();
    await end(home, id);
    expect(await home.result(id)).toMatchObject({ status, changes: { changed: 1 } });
    await applyUndo(home.owner.home, id, 'undo');
    expect(readFileSync(join(home.workspace, 'a.txt'), 'utf8')).toBe('before\n');
  });

  it('are recorded by a replacement supervisor, which says that it came late', async () => {
    const home = await fakeCodexHome();
    const job_id = await home.write(`RUN:touch one\n${home.hold()}\nRUN:touch two`);
    await home.reached();
    await home.client.kill();
    await kill(home.stored(job_id).supervisor);
    home.release();
    await gone(home.stored(job_id).child);
    const result = await (await home.join()).call('codex_task_result', { job_id, wait_seconds: 60 });
    expect(result).toMatchObject({ status: 'completed', changes: { added: 2 } });
    expect(codes(result)).toEqual(['changes_recorded_late']);
  });

  it('block the job, with the cause, when the first snapshot fails', async () => {
    const { workspace, owner } = await fakeCodexHome();
    const { client, answer } = await openHome({ codex: owner.config.codex }, { PATH: scratch() });
    const request = { prompt: 'RUN:touch ran', workspace, mode: 'workspace-write' };
    const { job_id } = await client.call('codex_submit_task', request);
    await answer(job_id, 'approved');
    expect(await client.call('codex_task_result', { job_id, wait_seconds: 60 })).toMatchObject({
      status: 'failed',
      started: null,
      terminal: { transition_reason: 'snapshot_failed' },
      cause: expect.stringContaining('Install git'),
    });
    expect(existsSync(join(workspace, 'ran'))).toBe(false);
  });

  it('let the job finish, and say so, when the second snapshot fails', async () => {
    const { write, result, signals } = await fakeCodexHome();
    const id = await write(`RUN:here=$PWD; mv $here ${signals}/moved; ln -s ${signals}/moved $here\nSAY:moved`);
    const ended = await result(id);
    expect(ended).toMatchObject({ status: 'completed', answer: 'moved', changes: null });
    expect(ended.warnings).toEqual([{ code: 'changes_not_recorded', message: expect.stringContaining('symlink') }]);
  });

  it('are marked on both jobs when a nested workspace overlapped, and not for a neighbour or a later job', async () => {
    const home = await fakeCodexHome({ policy: { max_concurrency: 2 } });
    const [app, nested, neighbour] = ['app', 'app/lib', 'app-2'].map((name) => join(home.workspace, name));
    for (const folder of [app, nested, neighbour]) mkdirSync(folder);
    const run = async (workspace) => home.result(await home.write('RUN:date >> file', { workspace }));

    const long = await home.write(home.hold(), { workspace: app });
    await home.reached();
    const [inside, beside] = [await run(nested), await run(neighbour)];
    home.release();
    const results = [await home.result(long), inside, beside, await run(app)];
    expect(results.map(({ changes }) => changes.overlapped)).toEqual([true, true, false, false]);
    expect(codes(inside)).toEqual(['overlapped']);
    expect(overlapsOf(home.owner, home.stored(long))).toEqual([inside.job_id]);
  });
});
