import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { MAX_FILE_BYTES } from '../../../../src/core/workspace/changes/limits.js';
import { forgetRecord } from '../../../../src/core/workspace/changes/record.js';
import { scratch, writeFiles } from '../../../support/scratch.js';
import { commitAll, git, listed, readTree, setUp, startDriver } from './support.js';

/** Runs a job, and checks that undo and redo each bring back the exact tree. */
async function expectRoundTrip(w, work) {
  const before = w.tree();
  const summary = await w.job(work);
  const after = w.tree();
  expect(after).not.toEqual(before);
  await w.undo();
  expect(w.tree()).toEqual(before);
  await w.redo();
  expect(w.tree()).toEqual(after);
  return summary;
}

async function expectRefusal(w, conflicts) {
  const tree = w.tree();
  expect(w.plan().conflicts).toEqual(conflicts);
  await expect(w.undo()).rejects.toMatchObject({
    code: 'conflict',
    message: expect.stringContaining(`Nothing was changed: ${conflicts[0].path} `),
  });
  expect(w.tree()).toEqual(tree);
}

describe('undo', () => {
  it('previews without changing anything, leaves other work alone, and has nothing to do twice', async () => {
    const w = setUp({ edited: '1', gone: '1', other: '1' });
    await w.job(() => {
      w.write({ edited: '2', 'new/file': '' });
      w.remove('gone');
    });
    w.write({ other: 'mine' });
    const tree = w.tree();
    const plan = w.plan();
    expect(plan.steps.map(({ action, path }) => `${action} ${path}`)).toEqual([
      'restore edited',
      'create gone',
      'delete new',
      'delete new/file',
    ]);
    expect(w.tree()).toEqual(tree);
    expect(await w.undo()).toEqual(plan);
    expect(fs.readdirSync(w.root).map(w.read)).toEqual(['1', '1', 'mine']);
    expect((await w.undo()).steps).toEqual([]);
  });

  it('brings a 0600 file back as 0600, and every other permission bit too', async () => {
    const w = setUp({ secret: 's', 'shared/tool': 't', loosened: 'l' });
    const modes = { secret: 0o600, shared: 0o2750, 'shared/tool': 0o4711, loosened: 0o400 };
    for (const [path, mode] of Object.entries(modes)) fs.chmodSync(w.at(path), mode);
    await expectRoundTrip(w, () => {
      w.remove('secret');
      w.remove('shared');
      fs.chmodSync(w.at('loosened'), 0o666);
    });
  });

  it('keeps bytes exact whatever the attributes say', async () => {
    const w = setUp({ crlf: 'a\r\nb\n', id: '$Id: mine $', wide: Buffer.from('\ufeffa\n', 'utf16le') });
    commitAll(w.root);
    git(w.root, 'config', 'core.autocrlf', 'true');
    w.write({ '.gitattributes': 'crlf text eol=lf\nid ident\nwide working-tree-encoding=UTF-16\n' });
    await expectRoundTrip(w, () => w.write({ crlf: 'a\nb\n', id: '$Id$', wide: 'a\n' }));
  });

  it('handles names with newlines, quotes and bytes that are not UTF-8', async () => {
    const w = setUp({ 'a\nb': '1', ':(top)*': '1', '-rf': '1', 'git~1': '1' });
    const odd = (name) => Buffer.concat([Buffer.from(`${w.root}/`), Buffer.from(name, 'latin1')]);
    fs.writeFileSync(odd('\xff'), 'old');
    const summary = await expectRoundTrip(w, () => {
      w.write({ 'a\nb': '2', ':(top)*': '2', '-rf': '2', 'git~1': '2', '"\\': '2' });
      fs.renameSync(odd('\xff'), odd('\xfe'));
      fs.symlinkSync(odd('\xfd'), w.at('link'));
    });
    expect(summary).toMatchObject({ added: 3, changed: 4, deleted: 1 });
  });

  it('restores a workspace that the job deleted, once the folder is there again', async () => {
    const w = setUp({ 'a/b': '1' });
    const before = w.tree();
    await w.job(() => w.remove(''));
    await expect(w.undo()).rejects.toThrow('is gone');
    fs.mkdirSync(w.root);
    await w.undo();
    expect(w.tree()).toEqual(before);
  });

  it('changes nothing when a recorded copy is damaged', async () => {
    const w = setUp({ a: 'old' });
    await w.job(() => w.write({ a: 'new', b: '' }));
    const folder = join(w.home.state, 'changes/records/job/before');
    writeFiles(folder, { [fs.readdirSync(folder).find((name) => name.endsWith('.pack'))]: 'bad' });
    await expect(w.undo()).rejects.toThrow('the recorded copy of a is damaged');
    expect(fs.readdirSync(w.root).map(w.read)).toEqual(['new', '']);
  });
});

describe('a path that changed since', () => {
  it.each([
    ['edited', (w) => w.write({ edited: 'own' })],
    ['edited', (w) => fs.chmodSync(w.at('edited'), 0o700)],
    ['edited', (w) => w.remove('edited')],
    ['added', (w) => w.write({ added: 'own' })],
    ['gone', (w) => w.write({ gone: 'own' })],
    ['gone', (w) => execFileSync('mkfifo', [w.at('gone')])],
  ])('stops the undo, and is named: %s, %s', async (path, change) => {
    const w = setUp({ edited: 'old', gone: 'old' });
    await w.job(() => {
      w.write({ edited: 'new', added: 'new' });
      w.remove('gone');
    });
    change(w);
    await expectRefusal(w, [{ path, reason: 'changed_since' }]);
  });

  it('stops a redo too', async () => {
    const w = setUp({ a: 'old' });
    await w.job(() => w.write({ a: 'new' }));
    await w.undo();
    w.write({ a: 'own' });
    await expect(w.redo()).rejects.toThrow('a has changed since');
    expect(w.read('a')).toBe('own');
  });
});

describe('only paths proven absent are deleted', () => {
  const RULES = ['.gitignore', '.git/info/exclude', '.git/global-excludes'];

  function withRules(file, rules) {
    const w = setUp({ '.env': 'secret', 'data/db': 'rows' });
    git(w.root, 'init');
    writeFiles(process.env.HOME, { '.gitconfig': `[core]\nexcludesFile = ${w.at('.git/global-excludes')}\n` });
    w.write({ [file]: rules });
    return w;
  }

  it.each(RULES)('so emptying %s does not make old files look new', async (file) => {
    const w = withRules(file, '.env\ndata/\n');
    const summary = await w.job(() => w.write({ [file]: '' }));
    await w.undo();
    expect(summary.added).toBe(0);
    expect(summary.not_covered.paths.filter(({ reason }) => reason === 'ignored')).toHaveLength(2);
    expect([w.read('.env'), w.read('data/db')]).toEqual(['secret', 'rows']);
  });

  it.each(RULES)('and a new rule in %s hides no edit', async (file) => {
    const w = withRules(file, '');
    const summary = await w.job(() => w.write({ [file]: '.env\ndata/\n', 'data/db': 'edited' }));
    await w.undo();
    expect(summary.deleted).toBe(0);
    expect([w.read('.env'), w.read('data/db')]).toEqual(['secret', 'rows']);
  });

  it('so an unrecorded file that the job moved goes back, and such a folder stays', async () => {
    const w = setUp({ '.gitignore': '.env\ndata/', '.env': 'secret', 'data/db': 'rows', notes: 'old', a: '1' });
    await w.job(() => {
      w.move('.env', 'notes');
      w.move('data', 'moved');
      w.move('a', 'b');
    });
    const { kept } = await w.undo();
    expect(['.env', 'notes', 'moved/db', 'a'].map(w.read)).toEqual(['secret', 'old', 'rows', '1']);
    expect(kept.map(({ path, reason }) => `${reason} ${path}`)).toEqual([
      'moved_in moved',
      'moved_in moved/db',
      'not_covered data',
    ]);
  });

  it('so a file that shrank below the size limit stays, while one that outgrew it is restored', async () => {
    const w = setUp({ shrank: '', grew: 'small' });
    fs.truncateSync(w.at('shrank'), MAX_FILE_BYTES + 1);
    const summary = await w.job(() => {
      w.write({ shrank: 'what is left' });
      fs.truncateSync(w.at('grew'), MAX_FILE_BYTES + 1);
    });
    expect(listed(summary)).toEqual(['changed grew']);
    await w.undo();
    expect([w.read('shrank'), w.read('grew')]).toEqual(['what is left', 'small']);
    await w.redo();
    expect(fs.statSync(w.at('grew')).size).toBe(MAX_FILE_BYTES + 1);
  });

  it('so a nested repository that appears or vanishes costs no file', async () => {
    const w = setUp({ 'was/a': 'kept', 'becomes/a': 'old' });
    commitAll(w.at('was'));
    const summary = await w.job(() => {
      w.remove('was/.git');
      w.write({ 'becomes/a': 'new', 'clone/a': 'cloned' });
      for (const folder of ['becomes', 'clone']) commitAll(w.at(folder));
    });
    expect(listed(summary)).toEqual(['changed becomes/a', 'added clone/a']);
    await w.undo();
    expect(['was/a', 'becomes/a'].map(w.read)).toEqual(['kept', 'old']);
    expect(fs.readdirSync(w.at('clone'))).toEqual(['.git']);
    expect(git(w.at('clone'), 'show', 'HEAD:a')).toBe('cloned');
    expect(git(w.at('becomes'), 'show', 'HEAD:a')).toBe('new');
  });

  it('so a new folder stays if it holds other files', async () => {
    const w = setUp({ '.gitignore': '*.log' });
    await w.job(() => w.write({ 'a/b/job': '', 'c/x.log': '', 'd/job': '' }));
    w.write({ 'a/b/mine': '' });
    const { kept } = await w.undo();
    expect(Object.keys(w.tree())).toEqual(['/.gitignore', '/a', '/a/b', '/a/b/mine', '/c', '/c/x.log']);
    expect(kept.filter(({ reason }) => reason === 'holds_other_files')).toHaveLength(3);
  });

  it('so such a folder cannot give way to the file that it replaced', async () => {
    const w = setUp({ a: 'file' });
    await w.job(() => {
      w.remove('a');
      w.write({ 'a/job': '' });
    });
    w.write({ 'a/mine': '' });
    await expectRefusal(w, [{ path: 'a', reason: 'holds_other_files' }]);
  });
});

describe('nothing is written through a link', () => {
  it('that the job put in place of a folder', async () => {
    const outside = scratch({ a: 'outside' });
    const untouched = readTree(outside);
    const w = setUp({ 'src/a': 'inside', 'src/b': 'inside' });
    await expectRoundTrip(w, () => {
      w.remove('src');
      fs.symlinkSync(outside, w.at('src'));
    });
    expect(readTree(outside)).toEqual(untouched);
  });

  it.each(['src', ''])('that has since replaced the folder "%s"', async (folder) => {
    const w = setUp({ 'src/gone': 'old' });
    await w.job(() => w.remove('src/gone'));
    const outside = join(scratch(), 'moved');
    fs.renameSync(w.at(folder), outside);
    fs.symlinkSync(outside, w.at(folder));
    const untouched = readTree(outside);
    await expect(w.undo()).rejects.toMatchObject({ code: 'conflict', message: expect.stringContaining('symlink') });
    expect(readTree(outside)).toEqual(untouched);
  });

  it('that is a hard link', async () => {
    const outside = join(scratch(), 'twin');
    const w = setUp({ a: 'old' });
    await w.job(() => {
      fs.linkSync(w.at('a'), w.at('b'));
      w.write({ a: 'new' });
    });
    fs.linkSync(w.at('a'), outside);
    await w.undo();
    expect(fs.readdirSync(w.root).map(w.read)).toEqual(['old']);
    expect(fs.readFileSync(outside, 'utf8')).toBe('new');
  });
});

describe('an interrupted undo', () => {
  async function swapped() {
    const w = setUp({ edited: 'old', file: 'old', 'folder/a': 'old' });
    const before = w.tree();
    await w.job(() => {
      for (const path of ['file', 'folder']) w.remove(path);
      w.write({ edited: 'new', 'file/a': 'new', folder: 'new' });
    });
    return { w, before, after: w.tree() };
  }

  it('can be finished or taken back, wherever its process was killed', async () => {
    const { w, before, after } = await swapped();
    let midway = 0;
    for (let at = 3; (await startDriver({ call: 'undo', home: w.home, at }).ended).signal; at++) {
      expect(w.plan()).toMatchObject({ resuming: true, conflicts: [] });
      expect(forgetRecord(w.home, 'job')).toBe(false);
      midway++;
      if (at % 3) {
        await w.undo();
        expect(w.tree()).toEqual(before);
      }
      await w.redo();
      expect(w.tree()).toEqual(after);
    }
    expect(midway).toBeGreaterThan(10);
    expect(w.tree()).toEqual(before);
  });

  it('keeps a second undo out, and spares a file that is edited meanwhile', async () => {
    const { w } = await swapped();
    const { child, ended } = startDriver({ call: 'undo', home: w.home, at: 4, pause: true });
    await once(child.stdout, 'data');
    const second = await w.redo().catch((error) => error);
    w.write({ edited: 'own' });
    child.stdin.end();
    expect((await ended).error.message).toContain('edited changed while files were being restored');
    expect(second.code).toBe('busy');
    expect(w.read('edited')).toBe('own');
  });

  it('spares a file that is saved while its replacement is being written', async () => {
    const w = setUp({ edited: 'old' });
    await w.job(() => w.write({ edited: 'new' }));
    const { child, ended } = startDriver({ call: 'undo', home: w.home, at: 1, only: 'fchmodSync', pause: true });
    await once(child.stdout, 'data');
    w.write({ edited: 'own' });
    child.stdin.end();
    expect((await ended).error.message).toContain('edited changed while files were being restored');
    expect(fs.readdirSync(w.root).map(w.read)).toEqual(['own']);
  });
});

describe('for a user who is not root', () => {
  const NOBODY = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

  it('unreadable paths are not covered, and read-only folders are dealt with', async () => {
    const w = setUp({ hidden: 'old', 'shut/a': 'old', 'fixed/a': 'old' });
    const as = async (call) => {
      if (NOBODY.uid) execFileSync('chown', ['-R', '65534:65534', w.root, w.home.root]);
      return startDriver({ call, home: w.home, root: w.root }, NOBODY).ended;
    };
    const chmod = (modes) => {
      for (const [path, mode] of Object.entries(modes)) fs.chmodSync(w.at(path), mode);
    };
    chmod({ hidden: 0 });
    await as('before');
    w.write({ 'cache/a': 'new', 'fixed/a': 'new' });
    chmod({ hidden: 0o600, shut: 0, cache: 0o555 });
    const { result } = await as('after');
    chmod({ shut: 0o755, fixed: 0o555 });
    const refused = await as('undo');
    chmod({ fixed: 0o755 });
    await as('undo');
    expect(listed(result)).toEqual(['changed fixed/a', 'added cache/a']);
    expect(result.not_covered.paths.map(({ reason }) => reason)).toEqual(['unreadable', 'unreadable']);
    expect(refused.error.message).toContain('fixed/a cannot be read or replaced');
    expect(fs.readdirSync(w.root)).toEqual(['fixed', 'hidden', 'shut']);
    expect(['hidden', 'shut/a', 'fixed/a'].map(w.read)).toEqual(['old', 'old', 'old']);
  });
});
