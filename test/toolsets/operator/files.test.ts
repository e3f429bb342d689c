import { chmodSync, existsSync, linkSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { INSTALL_ROOT } from '../../../src/core/base/installation.js';
import { writeHome } from '../../support/bridge.js';
import { describeNeeding } from '../../support/needs.js';
import { writeFiles } from '../../support/scratch.js';
import { commitAll, EVERYTHING, git, hashTree, installation } from './support.js';

const DENIED = { code: 'PERMISSION_DENIED' };

describe('reading', () => {
  it('with no allowed folder reaches only the open parts of allowed profiles', async () => {
    const hermes = installation({ allowed_paths: [] });
    const { files } = await hermes.call('hermes_search_files', { pattern: '*', target: 'files' });
    expect(files).toEqual(
      ['memories/MEMORY.md', 'skills/social/greet/SKILL.md'].map((name) => hermes.at(`hermes/${name}`)),
    );
    for (const path of ['project/notes.txt', 'hermes/cron/jobs.json', 'hermes/profiles/work/skills/report/SKILL.md']) {
      expect(await hermes.failure('hermes_read_file', { path: hermes.at(path) })).toMatchObject(DENIED);
    }
    expect(await hermes.failure('hermes_git_status', { workdir: hermes.at('project') })).toMatchObject(DENIED);
  });

  it('tells secrets from source code by whole words', async () => {
    const open = ['oauth/client.ts', 'password-form.tsx', 'tokenizer.json', 'tokenizer.ts', 'tokens.css'];
    const closed = ['Secrets.YAML', 'github_token', 'client_secret.json', 'cookies.txt', 'secrets/a.md', 'a.pem'];
    const hermes = installation(
      {},
      Object.fromEntries([...open, ...closed].map((name) => [`project/${name}`, 'word'])),
    );
    const { matches } = await hermes.call('hermes_search_files', { pattern: 'word' });
    expect(matches.map(({ path }) => path)).toEqual(open.map((name) => hermes.at(`project/${name}`)));
    for (const path of closed) expect(await hermes.failure('hermes_read_file', { path })).toMatchObject(DENIED);
  });

  it("never reaches the file that holds the bridge's own bearer token", async () => {
    const hermes = installation();
    writeHome(hermes.folder, {
      operator: { allowed_paths: [hermes.folder] },
      auth: { token_file: '../project/notes.txt' },
    });
    expect(await hermes.failure('hermes_read_file', { path: 'project/notes.txt' })).toMatchObject(DENIED);
    expect(await hermes.call('hermes_read_file', { path: 'project/package.json' })).toMatchObject({ total_lines: 1 });
  });

  it('gives pages of lines that add up to the file', async () => {
    const text = `${'é'.repeat(99)}\r\n`.repeat(400);
    const hermes = installation({}, { 'project/long.txt': `\uFEFF${text}` });
    const first = await hermes.call('hermes_read_file', { path: 'long.txt' });
    const second = await hermes.call('hermes_read_file', { path: 'long.txt', offset: first.next_offset });
    expect([first.total_lines, first.truncated, second.truncated]).toEqual([400, true, false]);
    expect(first.content + second.content).toBe(text);
  });

  it('keeps a page of quotes and tabs within one reply', async () => {
    const hermes = installation({}, { 'project/dense.txt': `${'"\t'.repeat(50)}\n`.repeat(400) });
    const { content, structuredContent } = await hermes.reply('hermes_read_file', { path: 'dense.txt' });
    expect(structuredContent).toMatchObject({ truncated: true, next_offset: 149 });
    expect(content[0].text.length).toBeLessThan(31_000);
  });

  it.each([
    ['big.txt', 'LIMIT_EXCEEDED'],
    ['binary', 'INVALID_ARGUMENT'],
    ['.', 'INVALID_ARGUMENT'],
    ['absent', 'NOT_FOUND'],
    ['a\0b', 'INVALID_ARGUMENT'],
  ])('refuses %j with %s', async (path, code) => {
    const hermes = installation({}, { 'project/big.txt': 'x'.repeat(4 * 1024 * 1024 + 1), 'project/binary': '\0' });
    expect(await hermes.failure('hermes_read_file', { path })).toMatchObject({ code });
  });
});

describe('search', () => {
  const files = {
    'project/a.ts': '\uFEFFAlpha\r\nbeta\r\n',
    'project/sub/b.md': 'alpha beta\n',
    'project/c.bin': 'beta\0',
  };

  it.each([
    [{ pattern: 'beta' }, ['2:beta', '1:alpha beta']],
    [{ pattern: '(?i)^alpha$' }, ['1:Alpha']],
    [{ pattern: 'beta', file_glob: '*.md' }, ['1:alpha beta']],
    [{ pattern: 'beta', path: 'a.ts' }, ['2:beta']],
  ])('%j finds %j', async (args, lines) => {
    const { matches } = await installation({}, files).call('hermes_search_files', args);
    expect(matches.map(({ line, content }) => `${line}:${content}`)).toEqual(lines);
  });

  it('counts what lies past the limit', async () => {
    const found = await installation({}, files).call('hermes_search_files', { pattern: 'beta', limit: 1 });
    expect(found).toMatchObject({ matches: [{ line: 2 }], total_count: 2, truncated: true });
  });

  it.each([
    { pattern: '(' },
    { pattern: 'x'.repeat(1001) },
    { pattern: '*a*a*a*a*b', target: 'files' },
    { pattern: 'x', file_glob: 'x'.repeat(201) },
  ])('refuses bad pattern %#', async (args) => {
    expect((await installation({}).failure('hermes_search_files', args)).error).toMatch(/pattern|glob/);
  });

  it('ends a pathological pattern, and answers other calls meanwhile', async () => {
    const hermes = installation({}, { 'project/a.txt': `${'a'.repeat(60)}!` });
    const stuck = hermes.failure('hermes_search_files', { pattern: '(a+)+$' });
    const other = hermes.call('hermes_search_files', { pattern: '^two' });
    expect(await Promise.race([stuck, other])).toMatchObject({ total_count: 1 });
    expect(await stuck).toMatchObject({ code: 'LIMIT_EXCEEDED' });
  });
});

describeNeeding({ git: 'git', rg: 'ripgrep' }, 'a search of a repository', () => {
  const names = ['.venv/lib/a.py', 'build/b.py', 'src/c.log', 'src/d.py'];
  const project = () => {
    const hermes = installation(
      {},
      {
        ...Object.fromEntries(names.map((name) => [`project/${name}`, 'needle\n'])),
        'project/.gitignore': '\uFEFF# made by tools\r\n/build/\r\n*.log\r\n',
        'project/.venv/.gitignore': '*',
        'hermes/.gitignore': 'logs',
        'hermes/logs/e.log': 'needle\n',
      },
    );
    git(hermes.at('project'), 'init', '-q');
    return hermes;
  };
  const namesOf = ({ matches, files }) =>
    (files ?? matches.map(({ path }) => path)).map((path) => path.replace(/.*?\/(project|hermes)\//, ''));

  it.each([
    [{}, ['src/d.py']],
    [{ path: 'src' }, ['src/d.py']],
    [{ pattern: '*.py', target: 'files' }, ['src/d.py']],
    [{ include_ignored: true }, names],
    [{ path: '.venv' }, ['.venv/lib/a.py']],
    [{ path: 'build' }, ['build/b.py']],
    [{ path: 'src/c.log' }, ['src/c.log']],
    [{ path: '../hermes' }, ['logs/e.log']],
  ])('with %j covers %j', async (args, found) => {
    const result = await project().call('hermes_search_files', { pattern: 'needle', ...args });
    expect([namesOf(result), result.note]).toEqual([found, undefined]);
  });

  it('works without ripgrep, and says what it then covers', async () => {
    const hermes = project();
    hermes.env.PATH = hermes.at('bin');
    const result = await hermes.call('hermes_search_files', { pattern: 'need(?=le)' });
    expect([namesOf(result), result.note]).toEqual([names, expect.stringContaining('ripgrep is not installed')]);
  });
});

describe('writing', () => {
  it('keeps the mode, a BOM and CRLF, and leaves a backup of each version', async () => {
    const hermes = installation(EVERYTHING, { 'project/run.sh': '\uFEFFa\r\nb\r\n' });
    chmodSync(hermes.at('project/run.sh'), 0o750);
    const first = await hermes.apply('hermes_workspace_patch', {
      path: 'run.sh',
      old_string: 'a\nb',
      new_string: '$&\nc',
    });
    const second = await hermes.apply('hermes_workspace_write_file', { path: 'run.sh', content: 'new' });
    expect([first, second].map(({ backup }) => readFileSync(backup, 'utf8'))).toEqual([
      '\uFEFFa\r\nb\r\n',
      '\uFEFF$&\r\nc\r\n',
    ]);
    expect(statSync(hermes.at('project/run.sh')).mode & 0o777).toBe(0o750);
  });

  it('patches several places only with replace_all', async () => {
    const hermes = installation();
    const args = { path: 'notes.txt', old_string: 'o', new_string: '0' };
    expect(await hermes.failure('hermes_patch', args)).toMatchObject({ error: 'old_string occurs 2 times.' });
    expect(await hermes.apply('hermes_patch', { ...args, replace_all: true })).toMatchObject({ match_count: 2 });
    expect(hermes.read('project/notes.txt')).toBe('0ne\ntw0\n');
  });

  it('refuses a patch that would take a file past 4 MiB, counted in bytes', async () => {
    const hermes = installation(EVERYTHING, { 'project/a.txt': 'a'.repeat(1024) });
    const args = { path: 'a.txt', old_string: 'a', new_string: 'é'.repeat(2049), replace_all: true };
    expect(await hermes.failure('hermes_patch', args)).toMatchObject({ code: 'LIMIT_EXCEEDED' });
  });

  it('stays in the allowed folders, and even the owner level stays out of the bridge', async () => {
    const hermes = installation();
    symlinkSync(hermes.at('bin'), hermes.at('project/out'));
    const refusal = async (tool: string, path: string) =>
      (await hermes.reply(tool, { path, content: '' })).structuredContent;
    for (const path of ['out/new', '../new', '../hermes/memories/MEMORY.md', '.git/config']) {
      expect(await refusal('hermes_workspace_write_file', path)).toMatchObject(DENIED);
    }
    for (const path of [
      '../bridge-home/bridge-config.json',
      '../bridge-home/new',
      '../hermes/hooks/x',
      `${INSTALL_ROOT}/new`,
    ]) {
      expect(await refusal('hermes_owner_write_file', path)).toMatchObject(DENIED);
    }
    expect(await hermes.apply('hermes_owner_write_file', { path: '../a/b', content: 'é' })).toMatchObject({
      bytes_written: 2,
      dirs_created: true,
      backup: null,
    });
  });
});

describeNeeding({ git: 'git' }, 'git', () => {
  it("shows changes but for protected files, and starts none of the repository's programs", async () => {
    const hermes = installation(EVERYTHING, {
      'project/.env': 'A=1',
      'project/.gitattributes': '*.txt filter=f diff=d',
    });
    const project = hermes.at('project');
    commitAll(project);
    for (const key of ['core.fsmonitor', 'filter.f.clean', 'diff.d.textconv', 'diff.external']) {
      git(project, 'config', key, `touch ${hermes.at('ran')}; cat`);
    }
    writeFiles(project, { '.env': 'A=2', 'notes.txt': 'one\nsix\n', 'né.md': '' });
    const status = await hermes.call('hermes_git_status', { workdir: '.' });
    expect(status).toMatchObject({ stdout: ' M notes.txt\n?? né.md\n', hidden_count: 1 });
    const diff = await hermes.call('hermes_git_diff', { workdir: '.' });
    expect(diff.stdout).toMatch(/^diff --git a\/notes.txt.*-two\n\+six\ndiff --git a\/né.md b\/né.md\nnew file\n$/s);
    expect((await hermes.apply('hermes_workspace_run_test', { command: 'git diff' })).stdout).toBe(diff.stdout);
    expect(existsSync(hermes.at('ran'))).toBe(false);
  });

  it('diffs staged and new files, also before the first commit, and writes nothing', async () => {
    const hermes = installation({}, { 'project/.gitignore': 'build\n', 'hermes/.env': 'API_KEY=planted-0123456789\n' });
    const project = hermes.at('project');
    const diff = (args = {}) => hermes.call('hermes_git_diff', { workdir: '.', ...args });
    git(project, 'init', '-q');
    git(project, 'add', 'notes.txt');
    expect((await diff()).stdout).toMatch(/\+one\n\+two\n.*\+\{"version"/s);
    commitAll(project);
    writeFiles(project, { 'notes.txt': 'one\nstaged\n', 'added.txt': 'added\n' });
    git(project, 'add', '.');
    writeFiles(project, { 'sub/new.txt': 'key planted-0123456789\nend', 'new.bin': '\0', 'build/out': 'ignored' });
    const before = hashTree(project);
    const { stdout } = await diff();
    for (const part of ['+staged\n', '+added\n', '+key [REDACTED]\n+end\n', 'and b/new.bin differ']) {
      expect(stdout).toContain(part);
    }
    expect(stdout).not.toContain('ignored');
    expect((await diff({ stat: true })).stdout).toMatch(
      /2 files changed.*\n new.bin \| \(new\)\n sub\/new.txt \| 2 \(new\)\n$/,
    );
    for (const args of [{ pathspec: 'sub/*.txt' }, { workdir: 'sub' }]) {
      expect((await diff(args)).stdout).toMatch(/^diff --git a\/(sub\/)?new.txt.*\+end\n$/s);
    }
    expect(hashTree(project)).toBe(before);
  });

  it('shows no new file outside workdir, wherever pathspec points', async () => {
    const hermes = installation({}, { 'outside.txt': 'hush' });
    git(hermes.folder, 'init', '-q');
    for (const pathspec of ['..', ':/', '../outside.txt']) {
      expect((await hermes.call('hermes_git_diff', { workdir: '.', pathspec })).stdout).not.toContain('outside');
    }
  });

  it('shows no protected file that is new or staged, under any name', async () => {
    const hermes = installation({}, { 'elsewhere.txt': 'hush' });
    const project = hermes.at('project');
    commitAll(project);
    rmSync(`${project}/notes.txt`);
    writeFiles(project, { 'notes.txt/.env': 'hush' });
    git(project, 'add', '.');
    writeFiles(project, { 'server.pem': 'hush' });
    linkSync(`${project}/server.pem`, `${project}/hard.txt`);
    symlinkSync(hermes.at('elsewhere.txt'), `${project}/soft.txt`);
    const { stdout, hidden_count } = await hermes.call('hermes_git_diff', { workdir: '.' });
    expect(stdout).toMatch(/-one\n-two\n# soft.txt: new; it is a link/);
    expect([stdout.includes('hush'), hidden_count]).toEqual([false, 3]);
  });

  it("starts no filter of the owner's, nor one whose name is not UTF-8", async () => {
    const hermes = installation(EVERYTHING, { 'project/.gitattributes': '*.txt filter=mine' });
    const project = hermes.at('project');
    commitAll(project);
    const filter = (name) => Buffer.from(`[filter "${name}"]\nclean = sh clean.sh\n`, 'latin1');
    writeFiles(hermes.env.HOME, { '.gitconfig': filter('mine') });
    writeFiles(project, { 'clean.sh': `touch ${hermes.at('ran')}; cat`, 'notes.txt': 'one\nsix\n' });
    expect((await hermes.call('hermes_git_diff', { workdir: '.' })).stdout).toContain('+six');
    writeFiles(project, { '.git/config': filter('\xff'), '.gitattributes': Buffer.from('* filter=\xff', 'latin1') });
    expect(JSON.stringify(await hermes.failure('hermes_git_diff', { workdir: '.' }))).toContain('not UTF-8');
    expect(existsSync(hermes.at('ran'))).toBe(false);
  });

  it('diffs 500 files at most, and says so', async () => {
    const many = (text: string) => Object.fromEntries(Array.from({ length: 501 }, (_, n) => [`project/f${n}`, text]));
    const hermes = installation({}, many('old\n'));
    commitAll(hermes.at('project'));
    writeFiles(hermes.folder, many('newer\n'));
    expect(await hermes.call('hermes_git_diff', { workdir: '.', stat: true })).toMatchObject({
      stdout: expect.stringContaining(' 500 files changed'),
      truncated: true,
    });
  });

  it('judges a release', async () => {
    const hermes = installation({}, { 'project/.env.example': '' });
    const project = hermes.at('project');
    const judge = () => hermes.call('hermes_release_doctor', { workdir: '.' });
    commitAll(project);
    expect(await judge()).toMatchObject({
      status: 'PASS',
      version: '1.0.0',
      repo_status: { clean: true, branch: 'main' },
    });
    git(project, 'tag', 'v1.0.0');
    expect(await judge()).toMatchObject({ status: 'WARN', non_blocking_issues: ['Version 1.0.0 is tagged already.'] });
    writeFiles(project, { 'server.pem': '' });
    git(project, 'add', 'server.pem');
    expect(await judge()).toMatchObject({
      status: 'BLOCKED',
      blocking_issues: [expect.stringContaining('server.pem')],
    });
  });
});
