import { appendFileSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { undoMarker } from '../../../src/core/workspace/changes/layout.js';
import { startUi } from '../../owner/page/support.js';
import { scratch } from '../../support/scratch.js';
import { withWriteJobs } from './support.js';

let jobs: Awaited<ReturnType<typeof withWriteJobs>>;
beforeAll(async () => {
  jobs = await withWriteJobs();
});

const read = (...parts: string[]) => readFileSync(join(...parts), 'utf8');
const undo = (id: string, ...more: string[]) => jobs.cli('jobs', 'undo', id, '--yes', ...more);
const standing = async (id: string) => /completed.*/.exec((await jobs.cli('jobs', 'show', id)).stdout)[0];
const warned = async (job_id: string) =>
  (await jobs.client.call('codex_task_result', { job_id })).warnings.map(({ code }) => code);

async function withBusyLog() {
  const folder = jobs.project({ a: 'old', 'app.log': '', 'lib/deep/b': 'old', café: 'old' });
  const id = await jobs.run(folder, 'RUN:echo new | tee a app.log caf*; rm -r lib');
  appendFileSync(join(folder, 'app.log'), 'later');
  return { folder, id };
}

describe('an undo of some paths', () => {
  it('gets past a busy log, is called partial, and can be completed or taken back', async () => {
    const { folder, id } = await withBusyLog();
    expect((await undo(id)).stderr).toContain('name the paths to put back, or pass --skip-conflicts');
    const { stdout } = await undo(id, './a', 'lib/deep/b');
    expect(stdout).toContain('Edits that you made yourself while the job ran count as the job');
    expect(stdout).toContain('Partly undone. Not restored: 2 changed paths that you did not choose.');
    expect(stdout).toContain('--redo --skip-conflicts');
    expect(['a', 'lib/deep/b', 'café'].map((path) => read(folder, path))).toEqual(['old', 'old', 'new\n']);
    expect([await standing(id), await warned(id)]).toEqual(['completed, then partly undone', ['undo_partial']]);

    await undo(id, '--redo', 'a');
    expect(await standing(id)).toBe('completed, then partly undone');
    await undo(id, '--redo', 'lib/');
    expect([await standing(id), existsSync(join(folder, 'lib'))]).toEqual(['completed', false]);

    expect((await undo(id, '--skip-conflicts')).stdout).toMatch(/keep +app\.log +has changed since.*Partly undone/s);
    expect([read(folder, 'café'), read(folder, 'app.log')]).toEqual(['old', 'new\nlater']);
    writeFileSync(join(folder, 'app.log'), 'new\n');
    expect((await undo(id, 'app.log')).stdout).toContain('Undone.');
    expect([await standing(id), await warned(id)]).toEqual(['completed, then undone', ['undone']]);
  });

  it('takes absolute paths and other Unicode forms, and refuses a path that the job did not change', async () => {
    const { folder, id } = await withBusyLog();
    for (const wrong of ['typo', '../a', '']) {
      expect((await undo(id, 'a', wrong)).stderr).toMatch(/no recorded change at|A path is empty/);
    }
    expect(read(folder, 'a')).toBe('new\n');
    const link = join(scratch(), 'link');
    symlinkSync(folder, link);
    await undo(id, join(link, 'a'), 'café'.normalize('NFD'));
    expect([read(folder, 'a'), read(folder, 'café')]).toEqual(['old', 'old']);
  });

  it('is offered on the page, which calls it partial', async () => {
    const { folder, id } = await withBusyLog();
    const { url, password } = await startUi(jobs.home);
    const headers = { origin: url, cookie: '' };
    const post = (path, form = {}) =>
      fetch(url + path, { method: 'POST', headers, body: new URLSearchParams(form), redirect: 'manual' });
    const get = async (path) => (await fetch(url + path, { headers })).text();
    headers.cookie = (await post('/sign-in', { password })).headers.get('set-cookie').split(';')[0];
    const [, skip] = /href="([^"]+)">Leave these out/.exec(await get(`/jobs/${id}/undo`));
    expect(await get(skip)).toMatch(/This undo is partial.*Edits that you made yourself/s);
    await post(skip);
    expect(read(folder, 'a')).toBe('old');
    expect(await get(`/jobs/${id}`)).toMatch(/partly undone.*>Undo….*>Redo…/s);
  });
});

it('shows an undo that stopped part way until all of it is finished', async () => {
  const id = await jobs.run(jobs.project(), 'RUN:touch a b');
  // What a killed undo leaves.
  writeFileSync(undoMarker(jobs.owner.home, id), '');
  await undo(id, 'a');
  expect([await standing(id), await warned(id)]).toEqual(['completed, then undo unfinished', ['undo_unfinished']]);
  expect((await jobs.cli('jobs', 'list')).stdout).toContain('undo unfinished');
  await undo(id);
  expect(await standing(id)).toBe('completed, then undone');
});
