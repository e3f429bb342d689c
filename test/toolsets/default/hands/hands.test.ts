import { mkdirSync, renameSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { filesystemOf } from '../../../../src/core/os/files/filesystem.js';
import { handsHealth, readHands } from '../../../../src/toolsets/default/hands/hands.js';
import { writeFiles } from '../../../support/scratch.js';
import { owner, refusal } from './fixture.js';

describe('health', () => {
  it('answers every call without an error while Hands is off', async () => {
    const { bridge, list, read } = owner({}, { enabled: false });
    const disabled = { ok: false, status: 'disabled', error_code: 'disabled' };
    expect(await handsHealth(bridge)).toEqual({ ok: true, status: 'disabled', enabled: false, workspaces: [] });
    expect([await list(), await read('plain.txt')]).toEqual([disabled, disabled]);
  });

  it('reports each workspace by name, with the limits', async () => {
    const { bridge, configure } = owner();
    const paths = { work: '~/work', gone: '~/gone', keys: '~/.ssh', file: '~/work/plain.txt' };
    configure({ workspaces: Object.entries(paths).map(([name, path]) => ({ name, path })) });
    expect(await handsHealth(bridge)).toEqual({
      ok: true,
      status: 'available',
      enabled: true,
      workspaces: [
        { name: 'file', status: 'unavailable', reason: 'strict_resolver_unavailable' },
        { name: 'gone', status: 'unavailable', reason: 'strict_resolver_unavailable' },
        { name: 'keys', status: 'unavailable', reason: 'policy_denied' },
        { name: 'work', status: 'available', filesystem: expect.not.stringMatching(/^(unknown)?$/) },
      ],
      limits: { max_read_bytes: 65_536, max_read_chars: 65_536, max_list_entries: 200 },
    });
  });

  it.each([
    ['/home/me', 'ext4'],
    ['/mnt/c/Users', 'drvfs'],
    ['/mnt/cold', 'ext4'],
    ['/mnt/my share/x', '9p'],
    ['/run', 'tmpfs'],
  ])('finds that %s lies on %s', (folder, type) => {
    const mountinfo = [
      '31 20 0:5 / /mnt/c rw,noatime - 9p C:\\134 rw',
      '20 1 8:1 / / rw shared:1 master:2 - ext4 /dev/sda1 rw',
      '32 20 0:6 / /mnt/my\\040share rw - 9p share rw',
      '33 20 0:7 / /run rw - ramfs none rw',
      '34 33 0:8 / /run rw - tmpfs none rw',
    ].join('\n');
    expect(filesystemOf(folder, mountinfo)).toBe(type);
  });
});

describe('workspaces', () => {
  it('takes only a configured name, in its own case', async () => {
    const { bridge, root } = owner();
    const codes = ['Work', root, ''].map((workspace) => refusal(readHands(bridge, { workspace, path: 'plain.txt' })));
    expect(await Promise.all(codes)).toEqual(['not_found', 'invalid_argument', 'invalid_argument']);
  });

  it('follows an edited config and a replaced folder at once', async () => {
    const { bridge, user, root, names, list, moveWorkspace } = owner();
    expect(await names()).toEqual(['plain.txt']);
    renameSync(root, join(user, 'moved'));
    expect(await refusal(list())).toBe('unavailable');
    expect(await handsHealth(bridge)).toMatchObject({ ok: false, status: 'unavailable' });
    writeFiles(root, { 'new.txt': '' });
    expect(await names()).toEqual(['new.txt']);
    moveWorkspace('~/outside');
    expect(await names()).toEqual(['beyond.txt']);
  });

  it('may be reached through a symlink that the owner configured', async () => {
    const { user, root, names, moveWorkspace } = owner();
    symlinkSync(root, join(user, 'shortcut'));
    moveWorkspace('~/shortcut/');
    expect(await names()).toEqual(['plain.txt']);
  });
});

describe('listing', () => {
  it('gives one level in case-folded order of code points', async () => {
    const { list } = owner({ 'src/Zoo.ts': '', 'src/app/x': '', 'src/😀': '', 'src/ｚ': '', 'src/รายงาน.md': '' });
    const files = ['Zoo.ts', 'รายงาน.md', 'ｚ', '😀'].map((name) => ({ name, kind: 'file' }));
    const entries = [{ name: 'app', kind: 'directory' }, ...files];
    expect(await list('src')).toEqual({ ok: true, workspace: 'work', path: 'src', entries, truncated: false });
    expect(await list('.')).toMatchObject({ path: '', entries: [{ name: 'plain.txt' }, { name: 'src' }] });
  });

  it('says truncated whenever the limit is reached, and refuses a limit out of range', async () => {
    const { list } = owner({ a: '' });
    const results = await Promise.all([1, 2, 3].map((limit) => list('', limit)));
    expect(results.map(({ entries, truncated }) => [entries.length, truncated])).toEqual([
      [1, true],
      [2, true],
      [2, false],
    ]);
    for (const limit of [0, 201]) expect(await refusal(list('', limit))).toBe('limit_exceeded');
  });

  it('finds the first entries of a folder that takes several batches', async () => {
    const { root, names } = owner();
    const numbered = Array.from({ length: 9000 }, (_, index) => `f${String(index).padStart(4, '0')}`);
    for (const name of numbered) writeFileSync(join(root, name), '');
    expect(await names('', 200)).toEqual(numbered.slice(0, 200));
  });

  it('leaves out a name that is not UTF-8', async () => {
    const { root, names } = owner({ 'caf\uFFFD': '' });
    writeFileSync(Buffer.from(`${root}/caf\xe9`, 'latin1'), '');
    expect(await names()).toEqual(['caf\uFFFD', 'plain.txt']);
  });

  it('refuses names that differ only in case, unless they are hidden anyway', async () => {
    const { list, read, names } = owner({ 'a/Straße': 'one', 'a/STRASSE': 'two', 'b/.env': '', 'b/.ENV': '' });
    expect([await refusal(list('a')), await refusal(list('a', 1))]).toEqual(['policy_denied', 'policy_denied']);
    expect(await read('a/STRASSE')).toMatchObject({ content: 'two' });
    expect(await names('b')).toEqual([]);
  });

  it('points to hands_read for a file', async () => {
    await expect(owner().list('plain.txt')).rejects.toMatchObject({ action: 'Use hands_read for a file.' });
  });
});

describe('reading', () => {
  it.each([
    ['เอกสาร/รายงาน ๑.txt', 'สวัสดี\n', 19],
    ['windows.txt', '\uFEFFone\r\ntwo\r\n', 13],
    ['empty', '', 0],
  ])('returns %s exactly as saved', async (path, content, bytes) => {
    const result = await owner({ [path]: content }).read(path);
    expect(result).toEqual({ ok: true, workspace: 'work', path, content, bytes, encoding: 'utf-8' });
  });

  it('counts bytes and code points against their own limits', async () => {
    const files = { full: '😀'.repeat(1024), chars: 'x'.repeat(1025), bytes: `${'😀'.repeat(1024)}x`, huge: '' };
    const { root, read } = owner(files, { max_read_bytes: 4096, max_read_chars: 1024 });
    truncateSync(join(root, 'huge'), 2 ** 33);
    expect(await read('full')).toMatchObject({ content: files.full, bytes: 4096 });
    await expect(read('chars')).rejects.toThrow('more than 1024 characters');
    await expect(read('bytes')).rejects.toThrow('more than 4096 bytes');
    expect(await refusal(read('huge'))).toBe('limit_exceeded');
  });

  it.each([
    ['nul', 'policy_denied'],
    ['latin1', 'policy_denied'],
    ['folder', 'policy_denied'],
    ['missing', 'not_found'],
    ['plain.txt/below', 'not_found'],
    ['', 'invalid_argument'],
    ['.', 'invalid_argument'],
    ['../outside/beyond.txt', 'invalid_argument'],
  ])('refuses "%s" with %s', async (path, code) => {
    const { root, read } = owner({ nul: 'a\0b', latin1: Buffer.from('caf\xe9', 'latin1') });
    mkdirSync(join(root, 'folder'));
    expect(await refusal(read(path))).toBe(code);
  });
});

it('audits sizes and counts, but no path', async () => {
  const { bridge, list, read } = owner({ '.env': '' });
  await list();
  await read('plain.txt');
  const common = { schema: 1, time: expect.any(String), component: 'hands', subject: 'work', outcome: 'ok' };
  expect(bridge.audit.recent(10).events).toEqual([
    { ...common, action: 'list', details: { returned: 1, skipped: 1 } },
    { ...common, action: 'read', details: { bytes: 5 } },
  ]);
});
