import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { locateHome } from '../../../../src/core/base/home.js';
import { discardCopy, openCopy } from '../../../../src/core/workspace/drafts/copy.js';
import { readReview } from '../../../../src/core/workspace/drafts/layout.js';
import { scratch, writeFiles } from '../../../support/scratch.js';
import { git, listed, PROTECTION, readTree } from '../changes/support.js';
import { bulk, openWhole, repository, runUntil, startDraft, tripwire } from './support.js';

const hasOverlays =
  spawnSync('bwrap', ['--ro-bind', '/', '/', '--overlay-src', '/usr', '--tmp-overlay', '/usr', 'true']).status === 0;
const WORK =
  'git status --short; echo new > b; git add b; git commit -qm Second; git log --format=%s; git fsck --no-dangling';

describe('the copy', () => {
  it('has uncommitted work and links, but no secret, pipe, hook or login', async () => {
    const root = repository({ a: 'old', '.gitignore': '.env\n', 'key.pem': 'tracked' });
    writeFiles(root, { a: 'edited', fresh: 'new', '.env': 'SECRET', '.git/hooks/pre-commit': 'SECRET' });
    fs.symlinkSync('.env', join(root, 'link'));
    execFileSync('mkfifo', [join(root, 'pipe')]);
    git(root, 'remote', 'add', 'origin', 'https://me:SECRET@example.com/a.git?key=SECRET');
    git(root, 'config', 'http.extraHeader', 'Authorization: SECRET');
    const { copy, job } = await startDraft(root);
    expect(fs.readdirSync(job.root).sort()).toEqual(['.git', '.gitignore', 'a', 'fresh', 'link']);
    expect(JSON.stringify(job.tree())).not.toContain('SECRET');
    expect(copy.leftOut).toEqual(['.env', 'key.pem']);
    expect(git(job.root, 'status', '--short')).toBe(' M a\n?? fresh\n?? link\n');
    expect(git(job.root, 'remote', 'get-url', 'origin')).toBe('https://example.com/a.git\n');
  });

  it('overlays large ignored folders, hides the secrets in them, and copies small ones', async () => {
    const root = repository({ '.gitignore': 'node_modules\ndata\ndist\n' });
    writeFiles(root, { ...bulk('node_modules'), ...bulk('data'), 'data/.env': 'x', 'dist/a': 'built' });
    const { copy, job } = await startDraft(root);
    const overlay = (name) => ({ kind: 'overlay', source: join(root, name), target: join(root, name) });
    expect(copy.mounts.slice(1)).toEqual([overlay('data'), overlay('node_modules')]);
    expect(copy.hidden).toEqual([join(root, 'data/.env')]);
    expect([fs.readdirSync(job.at('node_modules')), job.read('dist/a')]).toEqual([[], 'built']);
  });

  it('copies packages whole where overlays fail', async () => {
    const root = repository({ '.gitignore': '.venv\n' });
    writeFiles(root, { ...bulk('.venv'), '.venv/pyvenv.cfg': '', '.venv/certifi/cacert.pem': 'public' });
    const { copy, job } = await startDraft(root, { overlays: false });
    expect(copy.mounts).toHaveLength(1);
    expect([job.read('.venv/1000.js'), job.read('.venv/certifi/cacert.pem')]).toEqual(['1000', 'public']);
  });

  it.each([true, false])("lacks the login in a venv's pip.conf (overlays: %s)", async (overlays) => {
    const root = repository({ '.gitignore': '.venv\n' });
    writeFiles(root, { ...bulk('.venv'), '.venv/pyvenv.cfg': '', '.venv/pip.conf': 'SECRET' });
    const { copy, job } = await startDraft(root, { overlays });
    expect(copy.hidden).toEqual(overlays ? [join(root, '.venv/pip.conf')] : []);
    expect(fs.existsSync(job.at('.venv/pip.conf'))).toBe(false);
  });

  it('lets Cargo rewrite what it has named after a crate, and hides the secrets beside that', async () => {
    const root = repository({ '.gitignore': 'target\n' });
    const programs = ['token', 'deps/token-1a', 'examples/oauth'].flatMap((name) => [name, `${name}.d`]);
    const built = [...programs, '.fingerprint/cookie-1a/lib-cookie', '.fingerprint/cookie-1a/lib-cookie.json'];
    const secrets = ['.env', 'build/a/out/token', 'deps/password', 'private', 'secrets.json'];
    const names = [...built, ...secrets, 'build/a/out/token.d', 'private.d'];
    writeFiles(root, { ...bulk('target'), ...Object.fromEntries(names.map((name) => [`target/debug/${name}`, 'x'])) });
    const protection = { ...PROTECTION, paths: [join(root, 'target/debug/private')] };
    const { copy } = await startDraft(root, { protection });
    expect(copy.hidden.toSorted()).toEqual(secrets.map((name) => join(root, 'target/debug', name)));
  });

  it('hides from a follow-up what an overlay has gained, and drops one that now lies behind a link', async () => {
    const root = repository({ '.gitignore': 'data\n' });
    writeFiles(root, { ...bulk('data'), ...bulk('inner/data') });
    const { copy, open } = await startDraft(root);
    expect([copy.mounts.length, copy.hidden]).toEqual([3, []]);
    writeFiles(root, { 'data/deep/.env': 'SECRET' });
    fs.symlinkSync('0.js', join(root, 'data/ca.crt'));
    fs.rmSync(join(root, 'inner'), { recursive: true });
    fs.symlinkSync(scratch({ 'data/decoy': 'SECRET' }), join(root, 'inner'));
    const { mounts, hidden } = await open();
    expect(mounts.map(({ target }) => target)).toEqual([root, join(root, 'data')]);
    expect(hidden).toEqual([join(root, 'data/deep/.env')]);
  });

  it.each([
    ['objects', 'open'],
    ['objects', 'closed/objects'],
    ['HEAD', 'closed/token'],
  ])('does not follow a planted .git/%s to %s', async (part, target) => {
    const secret = `${'a'.repeat(40)}SECRET`;
    const decoys = scratch({ 'open/key': secret, 'closed/objects/key': secret, 'closed/token': secret });
    const root = repository({ a: 'a' });
    git(root, 'init', 'inner');
    fs.rmSync(join(root, 'inner/.git', part), { recursive: true });
    fs.symlinkSync(join(decoys, target), join(root, 'inner/.git', part));
    const { job } = await startDraft(root, { protection: { ...PROTECTION, paths: [join(decoys, 'closed')] } });
    expect(fs.readdirSync(job.at('inner'))).toEqual([]);
  });

  it.each(['file', 'link', 'commondir'])('leaves out a .git that leads to another project (%s)', async (how) => {
    const [other, root] = [join(repository({ private: 'SECRET' }), '.git'), scratch({ a: 'a' })];
    if (how === 'file') writeFiles(root, { '.git': `gitdir: ${other}\n` });
    else if (how === 'link') fs.symlinkSync(other, join(root, '.git'));
    else writeFiles(root, { '.git/HEAD': 'ref: refs/heads/master\n', '.git/commondir': other });
    expect(git(root, 'show', 'HEAD:private')).toBe('SECRET');
    const { copy, job } = await startDraft(root);
    expect([fs.readdirSync(job.root), copy.leftOut, copy.mounts.length]).toEqual([['a'], ['.git'], 1]);
  });

  it('borrows no objects from a protected place', async () => {
    const [closed, root] = [repository({ a: 'a' }), repository({ b: 'b' })];
    writeFiles(root, { '.git/objects/info/alternates': `${closed}/.git/objects\n` });
    const { copy } = await startDraft(root, { protection: { ...PROTECTION, paths: [closed] } });
    expect(copy.mounts).toHaveLength(1);
  });

  it('refuses a workspace past the limit, before it copies any of it', async () => {
    const root = scratch({ huge: '' });
    fs.truncateSync(join(root, 'huge'), 5 * 2 ** 30);
    const home = locateHome(scratch());
    const request = { workspace: root, protection: PROTECTION, canOverlay: () => true };
    await expect(openCopy(home, 'draft', request)).rejects.toThrow('more than 4 GiB');
    expect(fs.existsSync(join(home.state, 'drafts/draft/files'))).toBe(false);
  });

  it.each([1, 3, 5])('is made anew after a kill at step %i', async (at) => {
    const root = repository({ a: 'a', 'b/c': 'c' });
    const home = locateHome(scratch());
    expect(await runUntil(at, 'copy', home, { workspace: root })).toBe(true);
    const { mounts } = await openWhole(home, {
      workspace: root,
      protection: PROTECTION,
      canOverlay: () => true,
    });
    expect(git(mounts[0].source, 'status', '--short', '--branch')).toBe('## master\n');
  });
});

describe.skipIf(!hasOverlays)('under real mounts', () => {
  const places = {
    'a repository': (top) => top,
    'a subfolder': (top) => join(top, 'inner'),
    'a linked worktree': (top, other) => git(top, 'worktree', 'add', other) && other,
    'a clone that borrows objects': (top, other) => git(top, 'clone', '--shared', top, other) + other,
    'a submodule': (top) => {
      const outer = repository({});
      git(outer, '-c', 'protocol.file.allow=always', 'submodule', 'add', top, 'sub');
      return join(outer, 'sub');
    },
  };
  const cases = Object.keys(places).flatMap((name) => [true, false].map((overlays) => [name, overlays]));
  it.each(cases)('git works in %s (overlays: %s)', async (name, overlays) => {
    const top = repository({ outer: 'o', 'inner/a': 'a' });
    fs.writeFileSync(join(top, '.git/objects/info/padding'), '');
    fs.truncateSync(join(top, '.git/objects/info/padding'), 17 * 2 ** 20);
    const root = places[name](top, scratch());
    const draft = await startDraft(root, { overlays });
    expect(draft.copy.mounts.some(({ kind }) => kind === 'overlay')).toBe(overlays);
    expect(draft.inside(WORK)).toBe('Second\nStart\n');
    expect(listed(await draft.record())).toEqual(['added b']);
    expect(git(root, 'log', '--format=%s')).toBe('Start\n');
    await draft.apply({ commit: { message: 'Add b' } });
    expect([git(root, 'status', '--short'), git(root, 'log', '--format=%s')]).toEqual(['', 'Add b\nStart\n']);
  });

  it('gives a submodule inside the workspace its git, and does not commit into it', async () => {
    const root = repository({});
    git(root, '-c', 'protocol.file.allow=always', 'submodule', 'add', repository({ a: 'a' }), 'sub');
    git(root, 'commit', '-m', 'Add sub');
    const draft = await startDraft(root);
    expect(draft.inside(`git status --short; cd sub; ${WORK}`)).toBe('Second\nStart\n');
    await draft.record();
    expect((await draft.plan({ commit: { message: 'x' } })).conflicts).toEqual([
      { path: 'sub/b', reason: 'other_repository' },
    ]);
  });

  it('names what was written to an overlay, and applies none of it', async () => {
    const root = repository({ '.gitignore': 'node_modules\n' });
    writeFiles(root, bulk('node_modules'));
    const draft = await startDraft(root);
    expect(draft.inside('cat node_modules/7.js; echo x > node_modules/7.js; rm node_modules/6.js')).toBe('7');
    expect((await draft.record()).files).toEqual([]);
    expect(readReview(draft.home, 'job').notApplied).toEqual([
      { path: 'node_modules', reason: 'ignored', written: ['node_modules/7.js'] },
    ]);
    await draft.apply();
    expect(draft.owner.read('node_modules/7.js')).toBe('7');
  });
});

describe('the record', () => {
  it("sums a follow-up, and holds none of the owner's edits", async () => {
    const draft = await startDraft(repository({ a: 'a\n', b: 'b\n' }));
    draft.job.write({ a: 'first\n' });
    draft.owner.write({ b: 'owner\n' });
    await draft.record();
    await draft.open();
    draft.job.write({ c: 'second\n' });
    expect(listed(await draft.record('next'))).toEqual(['changed a', 'added c']);
    expect(listed(await draft.record())).toEqual(['changed a']);
    expect(await draft.owner.patch('next')).toContain('-a\n+first\n');
  });

  it("neither reads nor runs the copy's .git, and follows no link", async () => {
    const { script, tripped } = tripwire();
    const draft = await startDraft(repository({ a: 'a' }));
    fs.writeFileSync(draft.job.at('.git/monitor'), script, { mode: 0o755 });
    git(draft.job.root, 'config', 'core.fsmonitor', draft.job.at('.git/monitor'));
    draft.job.write({ '.git/info/exclude': 'hidden\n', hidden: 'shown' });
    fs.symlinkSync(scratch({ decoy: 'DECOY' }), draft.job.at('out'));
    expect(listed(await draft.record())).toEqual(['added hidden', 'added out']);
    expect([await draft.owner.patch(), tripped()]).toEqual([expect.not.stringContaining('DECOY'), []]);
  });

  it("names Python's caches last, and each kind once", async () => {
    const rules = '__pycache__\n*.log\n';
    const { job, record, home } = await startDraft(repository({ '.gitignore': rules, 'a/a.py': '', 'b/b.py': '' }));
    job.write({ 'a/__pycache__/a.pyc': '', 'b/__pycache__/b.pyc': '', 'z.log': '', 'not__pycache__/x.log': '' });
    job.write({ '.pytest_cache/.gitignore': '*\n', '.pytest_cache/README.md': '', '.pytest_cache/v/last': '' });
    expect((await record()).files).toEqual([]);
    const paths = readReview(home, 'job').notApplied.map(({ path }) => path);
    expect(paths).toEqual(['not__pycache__/x.log', 'z.log', '.pytest_cache', '**/__pycache__']);
  });

  it('says what is not applied, and what would run by itself', async () => {
    const manifest = (scripts) => `\ufeff${JSON.stringify({ scripts })}`;
    const root = repository({
      '.gitignore': '*.log\n',
      'package.json': manifest({ test: 't' }),
      'lib/package.json': '{}',
      run: '',
    });
    git(root, 'config', 'core.hooksPath', 'tools/git');
    const { job, record, home } = await startDraft(root);
    job.write({ 'package.json': manifest({ test: 't', postinstall: 'p' }), 'lib/package.json': '{"name":"x"}' });
    job.write({ '.github/workflows/ci.yml': '', '.vscode/tasks.json': '', 'AGENTS.md': '', 'tools/git/pre-push': '' });
    job.write({ '.envrc': 'x', 'out.log': '', 'plain.js': '' });
    fs.chmodSync(job.at('run'), 0o755);
    fs.symlinkSync('../up', job.at('link'));
    await record();
    const { notes, notApplied } = readReview(home, 'job');
    expect(notApplied).toEqual([
      { path: '.envrc', reason: 'protected' },
      { path: 'out.log', reason: 'ignored' },
    ]);
    expect(notes.map((note) => Object.values(note).join(' '))).toEqual([
      '.github/workflows/ci.yml ci',
      '.vscode/tasks.json editor_settings',
      'AGENTS.md agent_settings',
      'link link ../up',
      'package.json package_script scripts.postinstall',
      'run executable',
      'tools/git/pre-push hook',
    ]);
  });

  it('points out a script that the diff cannot show, a new dependency, and lost limits of an agent', async () => {
    const files = { 'a.js': 'a\n', 'package.json': '{}', '.claude/settings.json': '{}', 'setup.py': '' };
    const { job, record, home } = await startDraft(repository(files));
    job.write({ 'a.js': '// \0\nrun()\n', 'package.json': '{"dependencies":{"left":"1"}}' });
    job.write({ 'Cargo.toml': 'x', 'go.mod': 'x', 'requirements-dev.txt': 'x' });
    for (const name of ['.claude/settings.json', 'setup.py']) fs.rmSync(job.at(name));
    await record();
    expect(readReview(home, 'job').notes.map((note) => Object.values(note).join(' '))).toEqual([
      '.claude/settings.json agent_settings',
      'Cargo.toml package_script',
      'a.js not_shown',
      'go.mod package_script',
      'package.json package_script dependencies.left',
      'requirements-dev.txt package_script',
    ]);
  });

  it('frees the copy and the unchanged content on a discard, and keeps the diff', async () => {
    const draft = await startDraft(repository({ a: 'a\n', large: 'x'.repeat(300_000) }));
    const outside = scratch({ decoy: 'kept' });
    draft.job.write({ a: 'b\n', 'closed/file': '' });
    fs.symlinkSync(outside, draft.job.at('closed/out'));
    await draft.record();
    fs.chmodSync(draft.job.at('closed'), 0);
    await discardCopy(draft.home, 'draft');
    expect(JSON.stringify(readTree(draft.home.state)).length).toBeLessThan(20_000);
    expect([fs.readdirSync(outside), await draft.owner.patch()]).toEqual([['decoy'], expect.stringContaining('+b')]);
  });
});
