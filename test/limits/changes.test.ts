import { expect, it, vi } from 'vitest';
import { commitAll, listed, setUp } from '../core/workspace/changes/support.js';

// Room for 100 paths and 1,000 bytes, since the real limits take minutes to fill twice.
vi.mock('../../src/core/workspace/changes/limits.js', async (real) => ({
  ...(await real()),
  MAX_PATHS: 100,
  MAX_TOTAL_BYTES: 1000,
  MAX_CHECKED_PATHS: { inFolder: 10, inAll: 25 },
}));

const files = (count: number, ending = '') =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`${n}${ending}`, '']));

it.each([
  ['paths', files(200), files(201)],
  ['bytes', { a: 'x'.repeat(2000) }, { a: 'x'.repeat(2001) }],
])('records twice as many %s after a job, and no more', async (_, most, tooMuch) => {
  const [within, past] = [setUp(), setUp()];
  expect((await within.job(() => within.write(most))).added).toBe(Object.keys(most).length);
  await expect(past.job(() => past.write(tooMuch))).rejects.toMatchObject({ code: 'limit_exceeded' });
});

it('names 50 changed and 20 uncovered paths in a result', async () => {
  const w = setUp({ '.gitignore': '*.o', ...files(21, '.o') });
  const { files: changed, files_truncated, not_covered } = await w.job(() => w.write(files(51)));
  expect([changed.length, files_truncated]).toEqual([50, true]);
  expect([not_covered.paths.length, not_covered.truncated]).toEqual([20, true]);
});

it('says which uncovered folders were too large to check, and calls the undo partial', async () => {
  const below = (folder, count) => Object.fromEntries(Object.keys(files(count)).map((n) => [`${folder}/${n}`, '']));
  const w = setUp({ '.gitignore': '*/', ...below('a', 10), ...below('b', 11), ...below('c', 6) });
  const { not_covered } = await w.job(() => w.write({ new: '' }));
  expect(not_covered.paths.filter(({ unchecked }) => unchecked).map(({ path }) => path)).toEqual(['b', 'c']);
  expect(await w.undo()).toMatchObject({ partial: true, kept: [{ reason: 'unchecked' }, { reason: 'unchecked' }] });
});

it('leaves out nested repositories that would take the workspace past the limits, and says so', async () => {
  const w = setUp({ a: '1', 'app/large': 'x'.repeat(1001) });
  commitAll(w.at('app'));
  const summary = await w.job(() => w.write({ a: '2', 'app/new': '' }));
  expect(listed(summary)).toEqual(['changed a']);
  expect(summary.not_covered.paths).toMatchObject([{ path: 'app', reason: 'repository' }]);
  expect(w.plan()).toMatchObject({ partial: true, kept: [{ path: 'app' }] });
});
