import { expect, it, vi } from 'vitest';
import { setUp } from './support.js';

// Making 100,001 files would take longer than all the other tests together.
vi.mock('../../../../src/core/workspace/changes/limits.js', async (real) => ({ ...(await real()), MAX_PATHS: 3 }));

it('refuses a workspace with too many paths before the job starts', async () => {
  const w = setUp({ a: '', b: '', 'c/d': '' });
  const work = vi.fn();
  await expect(w.job(work)).rejects.toMatchObject({
    code: 'limit_exceeded',
    message: expect.stringContaining('more than 3 files and folders'),
  });
  expect(work).not.toHaveBeenCalled();
});

it('does not count ignored paths, and lets a job add to a workspace at the limit', async () => {
  const w = setUp({ '.gitignore': '*.o', a: '', b: '', 'a.o': '', 'b.o': '' });
  expect(await w.job(() => w.write({ c: '', d: '' }))).toMatchObject({ added: 2 });
});
