import { execFileSync } from 'node:child_process';
import { linkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { MAX_TEXT_BYTES, walkFiles } from '../../../src/core/os/files/walk.js';
import { findFiles, searchFiles } from '../../../src/core/workspace/search/search.js';
import { scratch } from '../../support/scratch.js';

const walk = (folder: string) => walkFiles(folder, () => false);
const filesWith = async (files, pattern: string | RegExp) =>
  (await searchFiles(files, { pattern, limit: 10 })).matches.map(({ relative }) => relative);

/** A text of `size` bytes that ends in the word. */
const ending = (size: number) => 'needle'.padStart(size, 'x');

it.each(['needle', /need(le)/])('finds %s at the end of any file up to 4 MiB that has one name', async (pattern) => {
  const folder = scratch({
    a: ending(65_535),
    b: ending(65_536),
    c: ending(MAX_TEXT_BYTES),
    d: 'x',
    e: ending(MAX_TEXT_BYTES + 1),
    small: ending(10),
    large: ending(100_000),
  });
  for (const name of ['small', 'large']) linkSync(join(folder, name), join(folder, `${name}-link`));
  expect(await filesWith(walk(folder), pattern)).toEqual(['a', 'b', 'c']);
});

it('passes over a file that has become a FIFO or a folder since it was listed', async () => {
  const folder = scratch({ 'folder/a': '', file: 'needle' });
  execFileSync('mkfifo', [join(folder, 'fifo')]);
  const listed = ['fifo', 'folder', 'file'].map((relative) => ({ relative, path: join(folder, relative) }));
  expect(await filesWith(listed, 'needle')).toEqual(['file']);
});

it('gives matches in order of name, however many batches they fill', async () => {
  const names = ['a', 'b', 'c', 'd', 'e'];
  const folder = scratch(Object.fromEntries(names.map((name) => [name, ending(300_000)])));
  expect(await filesWith(walk(folder), /need(le)/)).toEqual(names);
});

it('goes 64 folders deep', async () => {
  const [deep, deeper] = [`${'d/'.repeat(64)}a`, `${'d/'.repeat(65)}a`];
  expect(await filesWith(walk(scratch({ [deep]: 'needle', [deeper]: 'needle' })), 'needle')).toEqual([deep]);
});

describe('after 20 s', () => {
  afterEach(() => void vi.useRealTimers());

  /** The same file for ever, each taking 40 ms by the clock. */
  function* slowFiles() {
    const path = join(scratch({ a: 'needle' }), 'a');
    for (;;) {
      vi.advanceTimersByTime(40);
      yield { relative: 'a', path };
    }
  }

  it('a search of contents gives what it has', async () => {
    vi.useFakeTimers({ toFake: ['Date', 'hrtime'] });
    expect(await searchFiles(slowFiles(), { pattern: 'needle', limit: 1 })).toMatchObject({
      total: 600,
      complete: false,
    });
  });

  it('a search of names gives what it has', async () => {
    vi.useFakeTimers({ toFake: ['Date', 'hrtime'] });
    const { paths, complete } = await findFiles(slowFiles(), () => true);
    expect([paths.length, complete]).toEqual([501, false]);
  });
});
