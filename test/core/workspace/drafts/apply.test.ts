import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { exclusively } from '../../../../src/core/os/lock.js';
import { applyUndo } from '../../../../src/core/workspace/changes/undo.js';
import { listApplies } from '../../../../src/core/workspace/drafts/applied.js';
import { scratch, writeFiles } from '../../../support/scratch.js';
import { commitAll, git, PROTECTION } from '../changes/support.js';
import { lines, repository, runUntil, startDraft, tripwire } from './support.js';

const COMMIT = { commit: { message: 'Apply the draft' } };
const BRANCH = { commit: { message: 'Apply the draft', branch: 'topic' } };

/** A recorded draft that wrote `files` into its copy of `root`. */
async function drafted(root, files, more = () => {}) {
  const draft = await startDraft(root);
  draft.job.write(files);
  more(draft.job);
  await draft.record();
  return draft;
}

describe('into the working folder', () => {
  it('merges what was recorded, with modes and line ends, and undo takes it back', async () => {
    const root = scratch({ a: lines({}, '\r\n'), 'old/x': 'x', turns: 'file' });
    const { owner, job, home, plan, apply } = await drafted(
      root,
      { a: lines({ 2: 'job' }, '\r\n'), 'new/é': 'n' },
      (job) => {
        fs.chmodSync(job.at('a'), 0o4757);
        for (const path of ['old', 'turns']) job.remove(path);
        job.write({ 'turns/folder': 'f' });
      },
    );
    job.write({ a: 'written after the record' });
    owner.write({ a: lines({ 10: 'owner' }, '\r\n') });
    fs.chmodSync(owner.at('a'), 0o640);
    const before = owner.tree();
    const planned = await plan();
    expect(planned.steps).toContainEqual({ path: 'a', change: 'changed', merged: true });
    expect(owner.tree()).toEqual(before);
    expect(await apply()).toEqual(planned);
    expect(owner.tree()['/a']).toBe(`100751 ${lines({ 2: 'job', 10: 'owner' }, '\r\n')}`);
    expect([owner.read('new/é'), owner.read('turns/folder'), fs.existsSync(owner.at('old'))]).toEqual([
      'n',
      'f',
      false,
    ]);
    expect((await apply()).steps).toEqual([]);
    await applyUndo(home, listApplies(home, 'draft')[0], 'undo');
    expect(owner.tree()).toEqual(before);
  });

  it('deletes a folder whose mode the umask does not allow in the copy', async () => {
    const root = scratch({ 'shared/x': 'x', kept: 'k' });
    fs.chmodSync(`${root}/shared`, 0o777);
    const { apply } = await drafted(root, {}, (job) => job.remove('shared'));
    await apply();
    expect(fs.readdirSync(root)).toEqual(['kept']);
  });

  it('keeps the line ends to which the owner has converted a file', async () => {
    const { owner, apply } = await drafted(scratch({ a: lines() }), { a: lines({ 2: 'job' }) });
    owner.write({ a: lines({}, '\r\n') });
    await apply();
    expect(owner.read('a')).toBe(lines({ 2: 'job' }, '\r\n'));
  });

  it('changes nothing on a conflict, names the files, and applies chosen paths', async () => {
    const root = scratch({ a: lines(), binary: '\0a', gone: 'g' });
    const { owner, apply } = await drafted(root, {
      a: lines({ 2: 'job' }),
      binary: '\0b',
      gone: 'h',
      both: 'j',
      'new/x': '',
      'new/y': '',
    });
    owner.write({ a: lines({ 2: 'owner' }), binary: '\0c', both: 'o' });
    owner.remove('gone');
    const before = owner.tree();
    await expect(apply()).rejects.toThrow(/Nothing was changed: a was .*; binary was .*; both was .*; gone was/);
    await expect(apply({ paths: ['../x'] })).rejects.toThrow('nothing to apply at ../x');
    expect(owner.tree()).toEqual(before);
    expect((await apply({ paths: ['new/x'] })).left).toBe(5);
    expect(fs.readdirSync(owner.at('new'))).toEqual(['x']);
  });

  it('writes through no link', async () => {
    const outside = scratch();
    const { owner, plan, apply } = await drafted(scratch({ 'src/a': 'a' }), { 'src/b': 'b' });
    owner.remove('src');
    fs.symlinkSync(outside, owner.at('src'));
    expect((await plan()).conflicts).toEqual([{ path: 'src/b', reason: 'parent_replaced' }]);
    await expect(apply()).rejects.toThrow('src/b');
    expect(fs.readdirSync(outside)).toEqual([]);
  });

  it('leaves protected files and .git alone, also in a folder that the job deleted', async () => {
    const root = scratch({ '.env': 'mine', 'conf/.env': 'mine', 'conf/a': '' });
    const files = { '.env': 'job', 'x/.git/config': '', '.GIT/config': '', 'git~1/config': '', later: '' };
    const { owner, apply } = await drafted(root, files, (job) => job.remove('conf'));
    const { withheld } = await apply({ protection: { ...PROTECTION, paths: [owner.at('later')] } });
    expect(withheld).toEqual(['.GIT', '.GIT/config', '.env', 'git~1', 'git~1/config', 'later']);
    expect(Object.keys(owner.tree())).toEqual(['/.env', '/conf', '/conf/.env']);
    expect(owner.read('.env')).toBe('mine');
  });

  it('applies a follow-up over the first job, and one apply at a time', async () => {
    const { owner, job, home, record, apply } = await drafted(scratch({ a: lines() }), { a: lines({ 2: 'first' }) });
    await expect(exclusively(home, 'apply', () => apply())).rejects.toThrow('Another apply is running');
    await apply();
    job.write({ a: lines({ 2: 'second' }) });
    await record('next');
    await apply({}, 'next');
    expect(owner.read('a')).toBe(lines({ 2: 'second' }));
  });

  it.each([
    ['rewrites', { 2: 'second' }],
    ['moves', { 6: 'first' }],
    ['takes back', {}],
  ])('applies a follow-up that %s an applied line, in a file that the owner has edited since', async (_, edits) => {
    const { owner, job, record, apply } = await drafted(scratch({ a: lines() }), { a: lines({ 2: 'first' }) });
    await apply();
    owner.write({ a: lines({ 2: 'first', 11: 'mine' }) });
    job.write({ a: lines(edits) });
    await record('next');
    await apply({}, 'next');
    expect(owner.read('a')).toBe(lines({ ...edits, 11: 'mine' }));
    expect((await apply({}, 'next')).steps).toEqual([]);
  });

  it('agrees with git merge-file', { timeout: 120_000 }, async () => {
    const edits = fc.array(fc.tuple(fc.integer({ min: 1, max: 12 }), fc.constantFrom('', 'x', 'y\nz', 'line 3', 'é')), {
      maxLength: 3,
    });
    const file = fc.tuple(edits, edits, fc.constantFrom('\n', '\r\n'), fc.boolean());
    const outcomes = new Set();
    const property = fc.asyncProperty(fc.array(file, { minLength: 10, maxLength: 10 }), async (files) => {
      const side = (pick) =>
        Object.fromEntries(
          files.map((each, index) => {
            const text = lines(Object.fromEntries(each[pick] ?? []))
              .replaceAll('\n\n', '\n')
              .replaceAll('\n', each[2]);
            return [`f${index}`, each[3] ? text : text.trimEnd()];
          }),
        );
      const [base, mine, theirs] = [side('none'), side(0), side(1)];
      const { owner, plan, apply } = await drafted(scratch(base), theirs);
      owner.write(mine);
      const [expected, clashing] = [{ ...mine }, []];
      for (const name of Object.keys(base)) {
        const cwd = scratch({ mine: mine[name], base: base[name], theirs: theirs[name] });
        const { status, stdout } = spawnSync('git', ['merge-file', '-p', 'mine', 'base', 'theirs'], {
          cwd,
          encoding: 'utf8',
        });
        outcomes.add(status === 0);
        if (status === 0) expected[name] = stdout;
        else clashing.push(name);
      }
      expect((await plan()).conflicts.map(({ path }) => path)).toEqual(clashing);
      const paths = Object.keys(base).filter((name) => !clashing.includes(name) && theirs[name] !== base[name]);
      if (paths.length > 0) await apply({ paths });
      for (const name of Object.keys(base)) expect(owner.read(name)).toBe(expected[name]);
    });
    await fc.assert(property, { seed: 16, numRuns: 15 });
    expect(outcomes.size).toBe(2);
  });

  it('is finished by a second run, wherever the first was killed', { timeout: 180_000 }, async () => {
    let resumed = 0;
    for (let at = 1, killed = true; killed; at++) {
      const root = repository({ a: lines(), 'old/x': 'x' });
      const { owner, home, apply } = await drafted(root, { a: lines({ 2: 'job' }), 'new/y': 'y' }, (job) =>
        job.remove('old'),
      );
      owner.write({ a: lines({ 10: 'owner' }) });
      killed = await runUntil(at, 'apply', home, COMMIT);
      if ((await apply(COMMIT)).resuming) resumed++;
      expect(owner.read('a')).toBe(lines({ 2: 'job', 10: 'owner' }));
      expect(git(root, 'status', '--short')).toBe(' M a\n');
      expect(git(root, 'log', '--format=%s')).toBe('Apply the draft\nStart\n');
      expect(listApplies(home, 'draft')).toHaveLength(1);
      await applyUndo(home, listApplies(home, 'draft')[0], 'undo');
      expect([fs.readdirSync(root).sort(), owner.read('a')]).toEqual([['.git', 'a', 'old'], lines({ 10: 'owner' })]);
    }
    expect(resumed).toBeGreaterThan(3);
  });
});

describe('as a commit', () => {
  it("leaves the owner's staged and unstaged work alone, even in the same file", async () => {
    const root = repository({ a: lines(), b: 'b', gone: '' });
    writeFiles(root, { a: lines({ 6: 'staged' }), b: 'staged' });
    git(root, 'add', '.');
    const draft = await drafted(root, { a: lines({ 2: 'job', 6: 'staged' }), 'né w': '' }, (job) => job.remove('gone'));
    draft.owner.write({ a: lines({ 6: 'staged', 10: 'unstaged' }) });
    const before = draft.owner.tree();
    await draft.plan(COMMIT);
    expect(draft.owner.tree()).toEqual(before);
    expect((await draft.apply(COMMIT)).commit).toBe(git(root, 'rev-parse', 'HEAD').trim());
    expect(git(root, 'show', 'HEAD:a')).toBe(lines({ 2: 'job' }));
    expect(git(root, 'show', ':a')).toBe(lines({ 2: 'job', 6: 'staged' }));
    expect(git(root, 'status', '--short')).toBe('MM a\nM  b\n');
  });

  it('refuses to commit an edit of uncommitted work, which a branch carries in a commit of its own', async () => {
    const root = repository({ a: lines(), b: lines() });
    const start = git(root, 'rev-parse', 'HEAD');
    writeFiles(root, { a: lines({ 2: 'mine' }), b: lines({ 10: 'mine' }), other: '' });
    const { owner, apply } = await drafted(root, { a: lines({ 2: 'job' }), b: lines({ 2: 'job', 10: 'mine' }) });
    git(root, 'commit', '--allow-empty', '-m', 'Later');
    await expect(apply(COMMIT)).rejects.toThrow('a differs from what you have committed');
    const { carried, commit } = await apply(BRANCH);
    expect([carried, git(root, 'rev-parse', 'topic~2')]).toEqual([['a'], start]);
    expect(git(root, 'show', 'topic~:a', 'topic:a', 'topic:b')).toBe(
      lines({ 2: 'mine' }) + lines({ 2: 'job' }).repeat(2),
    );
    expect([git(root, 'status', '--short'), owner.read('a')]).toEqual([' M a\n M b\n?? other\n', lines({ 2: 'mine' })]);
    expect((await apply(BRANCH)).commit).toBe(commit);
  });

  it.each([
    ['taken', 'exists'],
    ['master', 'you are on master'],
    ['--force', 'not a valid branch name'],
    ['', 'not a valid branch name'],
  ])('refuses the branch "%s"', async (branch, cause) => {
    const root = repository({});
    git(root, 'branch', 'taken');
    await expect((await drafted(root, { a: '' })).plan({ commit: { message: 'x', branch } })).rejects.toThrow(cause);
  });

  it('makes the first commit of a repository', async () => {
    const root = scratch();
    git(root, 'init');
    await (await drafted(root, { a: 'a' })).apply(COMMIT);
    expect([git(root, 'show', 'HEAD:a'), git(root, 'status', '--short')]).toEqual(['a', '']);
  });

  it.each([COMMIT, BRANCH])('stores line ends as git add does: %j', async (request) => {
    const root = scratch({ a: lines({}, '\r\n'), '.gitattributes': 'raw -text\n' });
    git(root, 'config', '--global', 'core.autocrlf', 'true');
    commitAll(root);
    const { apply } = await drafted(root, { a: lines({ 2: 'job' }, '\r\n'), fresh: 'x\r\n', raw: 'y\r\n' });
    const { commit } = await apply(request);
    expect(git(root, 'show', `${commit}:a`, `${commit}:fresh`, `${commit}:raw`)).toBe(`${lines({ 2: 'job' })}x\ny\r\n`);
    expect(git(root, 'status', '--short')).toBe('');
  });

  it('runs no hook, monitor or filter that the job wrote', async () => {
    const { script, tripped } = tripwire();
    const root = repository({ '.gitattributes': '*.dat filter=own\n', 'a.dat': 'a' });
    const names = ['pre-commit', 'post-commit', 'reference-transaction', 'post-index-change', 'monitor', 'clean'];
    const settings = {
      'core.hooksPath': 'hooks',
      'core.fsmonitor': 'hooks/monitor',
      'filter.own.clean': 'hooks/clean',
    };
    // A file that is not older than the index makes git run its filter whenever it writes the index.
    fs.utimesSync(`${root}/a.dat`, 2e9, 2e9);
    git(root, 'add', '.');
    for (const [key, value] of Object.entries({ ...settings, 'filter.own.required': 'true' }))
      git(root, 'config', key, value);
    const { apply, plan } = await drafted(root, { 'b.dat': 'b', 'hooks/readme': '' }, (job) => {
      for (const name of names) fs.writeFileSync(job.at(`hooks/${name}`), script, { mode: 0o755 });
    });
    expect((await plan(COMMIT)).conflicts).toEqual([{ path: 'b.dat', reason: 'filtered' }]);
    expect((await apply({ ...COMMIT, paths: ['hooks'] })).commit).toBeDefined();
    expect((await apply({ ...BRANCH, paths: ['hooks'] })).commit).toBeDefined();
    expect(tripped()).toEqual([]);
  });
});
