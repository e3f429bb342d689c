import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { expect, it, onTestFinished, vi } from 'vitest';
import { scratch } from '../../../support/scratch.js';
import { bulk, startDraft } from './support.js';

it('sees edits that keep the size and the time of a file, however soon after the copy they come', async () => {
  const { job, record } = await startDraft(scratch({ a: 'old', ...bulk('many'), z: 'old' }));
  const script = 'for name in z a; do touch -r $name ../time; printf new > $name; touch -r ../time $name; done';
  execFileSync('sh', ['-ec', script], { cwd: job.root });
  expect(await record()).toMatchObject({ added: 0, changed: 2, deleted: 0 });
});

it('stores no merge base if the first of many packs fails to reach the disk', async () => {
  const root = scratch(bulk('many'));
  const full = Object.assign(new Error('full'), { code: 'ENOSPC', syscall: 'fsync', errno: -28 });
  const fsync = vi.spyOn(fs, 'fsync').mockImplementationOnce((_, done) => done(full));
  syncBuiltinESMExports();
  onTestFinished(() => {
    fsync.mockRestore();
    syncBuiltinESMExports();
  });
  await expect(startDraft(root)).rejects.toMatchObject({ code: 'ENOSPC' });
});
