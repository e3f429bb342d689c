import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { MAX_FILE_BYTES, MAX_PATCH_BYTES } from '../../../../src/core/workspace/changes/limits.js';
import { forgetRecord, recordAfter, recordBefore } from '../../../../src/core/workspace/changes/record.js';
import { listChanges } from '../../../../src/core/workspace/changes/report.js';
import { scratch, writeFiles } from '../../../support/scratch.js';
import { commitAll, git, listed, PROTECTION, readTree, setUp, startDriver } from './support.js';

const SECRET = 'TOKEN=hunter2\n';

describe('the summary and the patch', () => {
  it('list what a job did in a folder that is no repository', async () => {
    const w = setUp({ 'a.txt': 'one\ntwo\n', 'old/gone.txt': 'bye\n', same: 'same', run: 'x\n' });
    fs.chmodSync(w.at('run'), 0o644);
    const summary = await w.job(() => {
      w.write({ 'a.txt': 'one\n2\n3\n', 'new/ไทย 1.txt': 'hi\n', 'logo.png': Buffer.from([0, 1]), same: 'same' });
      w.remove('old');
      fs.chmodSync(w.at('run'), 0o600);
      fs.mkdirSync(w.at('empty'));
      fs.symlinkSync('a.txt', w.at('link'));
    });
    const none = { lines_added: 0, lines_removed: 0 };
    expect(summary).toEqual({
      added: 4,
      changed: 2,
      deleted: 1,
      lines_added: 4,
      lines_removed: 2,
      files: [
        { path: 'a.txt', change: 'changed', lines_added: 2, lines_removed: 1 },
        { path: 'old/gone.txt', change: 'deleted', lines_added: 0, lines_removed: 1 },
        { path: 'run', change: 'changed', ...none, mode: { from: '0644', to: '0600' } },
        { path: 'empty', change: 'added', ...none, type: 'directory' },
        { path: 'link', change: 'added', lines_added: 1, lines_removed: 0, type: 'symlink' },
        { path: 'logo.png', change: 'added', ...none, binary: true },
        { path: 'new/ไทย 1.txt', change: 'added', lines_added: 1, lines_removed: 0 },
      ],
      files_truncated: false,
      patch_truncated: false,
      not_covered: { count: 0, touched: 0, unchecked: 0, paths: [], truncated: false },
    });
    const patch = await w.patch();
    expect(patch).toContain('--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,3 @@\n one\n-two\n+2\n+3\n');
    expect(patch).toContain('+++ b/new/ไทย 1.txt');
    expect(patch).toContain('# run: permissions changed from 644 to 600\n');
  });

  it('give a patch that git can apply', async () => {
    const files = { 'a b.txt': 'one\r\n', gone: 'x\n', '.env': SECRET };
    const w = setUp(files);
    await w.job(() => {
      w.write({ 'a b.txt': 'two\r\n', 'd/"new"\n': 'no newline', '.env': 'other' });
      w.remove('gone');
    });
    const copy = scratch(files);
    git(copy, 'apply', join(scratch({ patch: await w.patch() }), 'patch'));
    expect(readTree(copy)).toEqual({ ...w.tree(), '/.env': expect.stringContaining(SECRET) });
  });

  it('stay as first recorded when a call is repeated', async () => {
    const w = setUp({ a: '1' });
    const summary = await w.job(async () => {
      w.write({ a: '2' });
      await recordBefore(w.home, 'job', w.root);
    });
    w.write({ later: '' });
    expect(listed(summary)).toEqual(['changed a']);
    expect(await recordAfter(w.home, 'job', PROTECTION)).toEqual(summary);
  });

  it('are bounded, while the owner gets the whole list', async () => {
    const w = setUp();
    const text = `${'x'.repeat(99)}\n`.repeat(500);
    const names = Array.from({ length: 200 }, (_, n) => `${'\u0001'.repeat(240)}${n}`);
    const summary = await w.job(() => w.write(Object.fromEntries(names.map((name) => [name, text]))));
    expect(summary).toMatchObject({ added: 200, lines_added: 100_000, files_truncated: true, patch_truncated: true });
    expect(JSON.stringify(summary).length).toBeLessThan(9000);
    expect(listChanges(w.home, 'job').files.map(({ path }) => path)).toEqual(names.sort());
    const patch = await w.patch();
    expect(patch.length).toBeLessThan(MAX_PATCH_BYTES + 100);
    expect(patch.slice(-100)).toContain('The patch is cut here');
  });

  it.each([
    ['edited', '', (w) => w.write({ '.env': `${SECRET}MORE=1\n` })],
    ['deleted', '', (w) => w.remove('.env')],
    ['renamed', '', (w) => w.move('.env', 'notes.txt')],
    ['copied', '', (w) => w.write({ 'notes.txt': SECRET })],
    ['ignored and renamed', '.env', (w) => w.move('.env', 'notes.txt')],
    [
      'renamed and edited',
      '',
      (w) => {
        w.move('.env', 'notes.txt');
        fs.appendFileSync(w.at('notes.txt'), 'more\n');
      },
    ],
  ])('withhold a protected file that was %s', async (_, ignored, work) => {
    const w = setUp({ '.env': SECRET, '.gitignore': ignored });
    const summary = await w.job(() => work(w));
    expect(new Set(summary.files.map((file) => file.protected))).toEqual(new Set([true]));
    expect(await w.patch()).toContain('its content is protected');
    expect(await w.patch()).not.toContain('hunter2');
  });

  it('see an edit that keeps the size and the mtime, also of a file that had long been still', async () => {
    const w = setUp({ a: 'aaaa' });
    fs.utimesSync(w.at('a'), 1000, 1000);
    const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
    const summary = await w.job(() => {
      w.write({ a: 'bbbb' });
      fs.utimesSync(w.at('a'), 1000, 1000);
    });
    clock.mockRestore();
    expect(listed(summary)).toEqual(['changed a']);
  });

  it('see an edit within one tick of a coarse filesystem clock', async () => {
    // The file must be fresh when it is recorded, however long git takes to start.
    const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now());
    const w = setUp({ a: 'aaaa' });
    await recordBefore(w.home, 'job', w.root).finally(() => clock.mockRestore());
    w.write({ a: 'bbbb' });
    // Such a clock leaves the stamp as it was, which here is had by giving the record the new one.
    const entries = join(w.home.state, 'changes/records/job/before/entries.jsonl');
    const { ino, size, mtimeMs, ctimeMs } = fs.statSync(w.at('a'));
    const entry = { ...JSON.parse(fs.readFileSync(entries, 'utf8')), stamp: `${ino} ${size} ${mtimeMs} ${ctimeMs}` };
    fs.writeFileSync(entries, `${JSON.stringify(entry)}\n`);
    expect(listed(await recordAfter(w.home, 'job', PROTECTION))).toEqual(['changed a']);
  });
});

describe("the owner's repository", () => {
  it('is left alone, and none of its hooks, filters or monitors run', async () => {
    const w = setUp({ a: '1\n', staged: '1\n', '.gitignore': '*.log', 'x.log': '' });
    commitAll(w.root);
    w.write({ a: 'stashed\n' });
    git(w.root, 'stash');
    w.write({ staged: '2\n' });
    git(w.root, 'add', 'staged');
    const evidence = scratch();
    const spy = `#!/bin/sh\ntouch ${evidence}/ran\ncat\n`;
    w.write({ a: 'dirty\n', '.gitattributes': '* filter=spy diff=spy', '.git/hooks/post-index-change': spy });
    const script = w.at('.git/hooks/post-index-change');
    fs.chmodSync(script, 0o755);
    for (const key of ['core.fsmonitor', 'filter.spy.clean', 'filter.spy.smudge', 'diff.spy.textconv']) {
      git(w.root, 'config', key, script);
    }
    const repository = readTree(w.at('.git'));
    expect(listed(await w.job(() => w.write({ a: 'job\n' })))).toEqual(['changed a']);
    await w.undo();
    expect(w.read('a')).toBe('dirty\n');
    expect(readTree(w.at('.git'))).toEqual(repository);
    expect(fs.readdirSync(evidence)).toEqual([]);
  });

  it.each(['root', 'subfolder', 'linked worktree'])('lends its ignore rules to a %s', async (kind) => {
    const top = scratch({ '.gitignore': '*.log\nbuild/\n', 'ไทย [x]/keep': '' });
    commitAll(top);
    writeFiles(top, { '.git/info/exclude': '*.local' });
    writeFiles(process.env.HOME, { '.config/git/ignore': '*.swp' });
    const root = { root: top, subfolder: join(top, 'ไทย [x]') }[kind] ?? join(scratch(), 'linked');
    if (kind === 'linked worktree') git(top, 'worktree', 'add', root);
    const names = ['a.local', 'a.swp', 'build/other', 'build/tracked', 'logs/a.log', 'tracked.log'];
    const w = setUp(Object.fromEntries(names.map((name) => [name, 'old'])), root);
    git(root, 'add', '-f', 'build/tracked', 'tracked.log');
    const summary = await w.job(() =>
      w.write(Object.fromEntries([...names, 'logs/new'].map((name) => [name, 'job!']))),
    );
    expect(listed(summary)).toEqual(['changed build/tracked', 'changed tracked.log', 'added logs/new']);
    expect(summary.not_covered.paths).toEqual(
      ['a.local', 'a.swp', 'build/other', 'logs/a.log'].map((path) => ({ path, reason: 'ignored', change: 'changed' })),
    );
  });

  it.each(['lib/', 'vendor/'])('leaves a submodule to its own rules, though its rule %s matches', async (rule) => {
    const w = setUp({ '.gitignore': rule, 'vendor/lib/.gitignore': '/*.o', 'vendor/lib/a.c': 'old' });
    commitAll(w.at('vendor/lib'));
    commitAll(w.root);
    git(w.root, 'add', '-f', 'vendor/lib');
    const summary = await w.job(() =>
      w.write({ 'vendor/lib/a.c': 'new', 'vendor/lib/b.c': 'new', 'vendor/lib/b.o': '' }),
    );
    expect(listed(summary)).toEqual(['changed vendor/lib/a.c', 'added vendor/lib/b.c']);
  });

  it.each(['*', 'project/'])('has no say when its rule %s ignores the whole workspace', async (rule) => {
    const top = scratch({ '.gitignore': rule });
    commitAll(top);
    const w = setUp({ a: '1' }, join(top, 'project/inner'));
    expect(listed(await w.job(() => w.write({ a: '2' })))).toEqual(['changed a']);
  });
});

describe('what is not covered', () => {
  it('is told from a file even if its name reads like part of a record', async () => {
    const name = '"type":"file"';
    const w = setUp({ '.gitignore': '*file*', [`${name}/a`]: '' });
    expect((await w.job(() => {})).not_covered.paths).toEqual([{ path: name, reason: 'ignored' }]);
  });

  it('is named, with what the job touched first', async () => {
    const w = setUp({ '.gitignore': 'deps/', 'deps/a': '', 'lib/a': '', big: '' });
    commitAll(w.at('lib'));
    fs.truncateSync(w.at('big'), MAX_FILE_BYTES + 1);
    const summary = await w.job(() => {
      execFileSync('mkfifo', [w.at('pipe')]);
      w.write({ 'lib/a': 'edited', 'deps/a': 'edited' });
    });
    expect(listed(summary)).toEqual(['changed lib/a']);
    expect(summary.not_covered).toMatchObject({ count: 3, touched: 2, unchecked: 0 });
    expect(summary.not_covered.paths).toMatchObject([
      { path: 'deps', reason: 'ignored', change: 'changed' },
      { path: 'pipe', reason: 'special', change: 'added' },
      { path: 'big', reason: 'too_large' },
    ]);
  });
});

describe('a snapshot that cannot be made', () => {
  const refusal = (code, words) => ({ code, message: expect.stringContaining(words) });

  it('names a missing git, workspace or record', async () => {
    const w = setUp();
    await expect(recordBefore(w.home, 'job', w.at('no'))).rejects.toMatchObject(refusal('unavailable', 'ENOENT'));
    await expect(recordBefore(w.home, '../x', w.root)).rejects.toMatchObject({ code: 'invalid_argument' });
    vi.stubEnv('PATH', w.root);
    await expect(recordBefore(w.home, 'job', w.root)).rejects.toMatchObject(refusal('unavailable', 'git'));
    await expect(recordAfter(w.home, 'job', PROTECTION)).rejects.toMatchObject({ code: 'not_found' });
  });

  it('names the limit on bytes, and keeps nothing', async () => {
    const w = setUp({ 0: '' });
    fs.truncateSync(w.at('0'), MAX_FILE_BYTES);
    for (let n = 1; n < 206; n++) fs.linkSync(w.at('0'), w.at(`${n}`));
    await expect(recordBefore(w.home, 'job', w.root)).rejects.toMatchObject(refusal('limit_exceeded', '2 GiB'));
    expect(storedBytes(w.home)).toBe(0);
  });
});

describe('the store', () => {
  it('is private', async () => {
    const w = setUp({ a: '1' });
    await w.job(() => w.write({ a: '2' }));
    const modes = Object.values(readTree(w.home.state)).map((entry) => entry.split(' ')[0]);
    expect(new Set(modes)).toEqual(new Set(['40700', '100600', '120777']));
  });

  it('keeps unchanged content once, until the last record that needs it is forgotten', async () => {
    const large = 'x'.repeat(1_000_000);
    const w = setUp({ large, a: '1' });
    await w.job(() => w.write({ a: '2' }), 'first');
    await w.job(() => w.remove('large'), 'second');
    expect(storedBytes(w.home)).toBeLessThan(2_100_000);
    await w.job(() => w.write({ a: '3' }), 'third');
    expect(forgetRecord(w.home, 'first')).toBe(true);
    await w.undo('second');
    expect(w.read('large')).toBe(large);
    forgetRecord(w.home, 'second');
    expect(storedBytes(w.home)).toBeLessThan(10_000);
    await w.undo('third');
    expect(w.read('a')).toBe('2');
    forgetRecord(w.home, 'third');
    expect(Object.keys(readTree(join(w.home.state, 'changes')))).toEqual(['/latest', '/pool', '/records']);
    expect(() => w.plan('third')).toThrow('no record');
  });

  it('grows with what a job changes, not with the workspace', async () => {
    const w = setUp(Object.fromEntries(Array.from({ length: 200 }, (_, n) => [n, 'x'.repeat(100)])));
    await w.job(() => w.write({ a: '1' }), 'first');
    const first = storedBytes(w.home);
    await w.job(() => w.write({ a: '2' }), 'second');
    await recordAfter(w.home, 'first', PROTECTION);
    await w.job(() => w.write({ a: '3' }), 'third');
    expect(storedBytes(w.home) - first).toBeLessThan(10_000);
    for (const id of ['third', 'second', 'first']) await w.undo(id);
    await w.redo('first');
    expect(w.read('a')).toBe('1');
  });

  it('serves processes that record the same and nested workspaces while records are forgotten', async () => {
    const w = setUp({ 'inner/a': 'old' });
    await w.job(() => {}, 'pruned');
    const roots = [w.root, w.root, w.at('inner')];
    const all = (call) => roots.map((root, n) => startDriver({ call, home: w.home, id: `j${n}`, root }).ended);
    const running = Promise.all(all('before'));
    await w.job(() => forgetRecord(w.home, 'pruned'), 'other');
    forgetRecord(w.home, 'other');
    expect(await running).toEqual(roots.map(() => ({ signal: null })));
    w.write({ 'inner/a': 'new' });
    const results = (await Promise.all(all('after'))).flatMap(({ result }) => listed(result));
    expect(results).toEqual(['changed inner/a', 'changed inner/a', 'changed a']);
    await w.undo('j1');
    expect(w.read('inner/a')).toBe('old');
  });

  it('recovers from a process killed while recording', async () => {
    const w = setUp({ a: 'old' });
    const record = join(w.home.state, 'changes/records/job');
    const killed = (call) => startDriver({ call, home: w.home, root: w.root, at: 7 }).ended;
    expect(await killed('before')).toEqual({ signal: 'SIGKILL' });
    const summary = await w.job(async () => {
      w.write({ a: 'new' });
      expect(await killed('after')).toEqual({ signal: 'SIGKILL' });
      expect(fs.readdirSync(record)).toEqual([expect.stringMatching(/^after-/), 'before']);
    });
    expect(listed(summary)).toEqual(['changed a']);
    expect(fs.readdirSync(record)).toEqual(['after', 'before', 'report']);
  });
});

function storedBytes(home) {
  const files = fs.readdirSync(home.state, { recursive: true }).map((name) => fs.lstatSync(join(home.state, name)));
  const sizes = new Map(files.filter((stats) => stats.isFile()).map(({ ino, size }) => [ino, size]));
  return [...sizes.values()].reduce((sum, size) => sum + size, 0);
}
