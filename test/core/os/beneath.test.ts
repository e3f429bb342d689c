import { readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseRelativePath, withBeneath, withRoot } from '../../../src/core/os/files/beneath.js';
import { scratch } from '../../support/scratch.js';

const read = (folder, path) =>
  withRoot(folder, (root) => withBeneath(root, path, async (held) => readFileSync(held.path, 'utf8')));

describe('parseRelativePath', () => {
  it.each(['/etc', '//a', './..', '..', 'a/../b', 'a\\b', 'a\0', '\uD800', 'ก'.repeat(342)])('refuses %j', (path) =>
    expect(() => parseRelativePath(path)).toThrow(expect.objectContaining({ code: 'invalid_argument' })),
  );

  it('keeps odd but plain names, up to 1024 bytes', () => {
    expect(parseRelativePath('.../..a/ b /~/%2e%2e')).toEqual(['...', '..a', ' b ', '~', '%2e%2e']);
    expect(parseRelativePath(`${'ก'.repeat(341)}x`)).toHaveLength(1);
  });
});

describe('withBeneath', () => {
  it.each(['a', 'a/b', 'a/b/c'])('refuses a symlink at %s, though it leads to the same file', async (link) => {
    const folder = scratch({ 'a/b/c': 'text' });
    expect(await read(folder, 'a/b/c')).toBe('text');
    renameSync(join(folder, link), join(folder, 'moved'));
    symlinkSync(join(folder, 'moved'), join(folder, link));
    await expect(read(folder, 'a/b/c')).rejects.toMatchObject({ code: 'policy_denied' });
  });

  it('stays with what it holds when names are swapped for symlinks', async () => {
    const folder = scratch({ 'root/sub/file': 'inside', 'other/sub/file': 'outside' });
    const swap = (path, target) => {
      renameSync(join(folder, path), join(folder, `${path}-was`));
      symlinkSync(join(folder, target), join(folder, path));
    };
    const text = await withRoot(join(folder, 'root'), (root) => {
      swap('root', 'other');
      return withBeneath(root, 'sub/file', async (held) => {
        swap('root-was/sub', 'other/sub');
        return readFileSync(held.path, 'utf8');
      });
    });
    expect(text).toBe('inside');
  });

  it('closes its descriptors, whatever the outcome', async () => {
    const folder = scratch({ 'a/file': '' });
    symlinkSync('file', join(folder, 'a/link'));
    const before = readdirSync('/proc/self/fd').length;
    await Promise.allSettled(
      ['a/file', 'a/link', 'a/missing', 'a/file/x', 'a', '..'].map((path) => read(folder, path)),
    );
    expect(readdirSync('/proc/self/fd')).toHaveLength(before);
  });
});
