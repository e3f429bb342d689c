// git_read in the built product, through a real MCP client, with the real git.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { writeHome } from '../../support/bridge.js';
import { describeNeeding } from '../../support/needs.js';
import { scratch, writeFiles } from '../../support/scratch.js';
import { serve } from '../../support/setups.js';

describeNeeding({ git: 'git' }, 'git_read', () => {
  let client, workspace, fresh, marker, blob, index;
  const gitIn = (cwd, ...args) =>
    execFileSync('git', ['-c', 'user.name=Owner', '-c', 'user.email=owner@example.com', ...args], {
      cwd,
      encoding: 'utf8',
    }).trim();
  const git = (...args) => gitIn(workspace, ...args);
  const read = async (what, more) => (await client.call('git_read', { workspace, what, ...more })).text;
  const commit = (message, files = {}) => {
    writeFiles(workspace, files);
    git('add', '-A');
    git('commit', '-qm', message);
  };

  beforeAll(async () => {
    [workspace, fresh, marker] = [scratch(), scratch({ 'first.txt': 'hello\n' }), join(scratch(), 'ran')];
    gitIn(fresh, 'init', '-q');
    git('init', '-qb', 'main');
    commit('Begin', {
      ...{ 'a.txt': 'one\ntwo\n', 'app/b.txt': 'bee\n', conf: 'plain\n', '.gitattributes': '* filter=x diff=x\n' },
      ...{
        '.env': 'SECRET one\n',
        'early.txt': 'SECRET early\n',
        'old.pem': 'SECRET old\n',
        'staged.key': 'SECRET staged\n',
      },
    });
    git('mv', 'early.txt', 'app/.env');
    git('mv', 'old.pem', 'middle.txt');
    rmSync(join(workspace, 'conf'));
    commit('Rename', { 'conf/.env': 'SECRET conf\n', 'a.txt': 'one\n2\n' });
    git('mv', 'middle.txt', 'late.txt');
    commit('Again', { '.env': 'SECRET two\n' });
    git('mv', 'staged.key', 'moved.txt');
    writeFiles(workspace, { 'app/b.txt': 'staged\n' });
    git('add', 'app');
    writeFiles(workspace, {
      'a.txt': 'one\n2\nthree\n',
      'app/new.txt': 'new\n',
      '.env': 'SECRET 3\n',
      '.env.local': 'SECRET 4\n',
    });
    blob = git('rev-parse', 'HEAD:.env');
    git('tag', 'leak', blob);
    for (const key of ['filter.x.clean', 'diff.x.textconv', 'diff.x.command', 'diff.external', 'core.fsmonitor']) {
      git('config', key, `touch ${marker}`);
    }
    index = readFileSync(join(workspace, '.git/index'));
    client = await serve(
      writeHome(scratch(), { toolsets: ['jobs'], codex: { allowed_workspaces: [workspace, fresh] } }),
    );
  });

  it('counts staged and new files, also before the first commit', async () => {
    expect(await read('status')).toBe('## main\n M a.txt\nM  app/b.txt\n?? app/new.txt');
    expect((await read('diff')).match(/^[+-]\w+/gm)).toEqual(['+three', '-bee', '+staged', '+new']);
    expect(await read('log', { workspace: fresh })).toBe('No commits.');
    expect(await read('diff', { workspace: fresh })).toContain('+++ b/first.txt\n@@ -0,0 +1,1 @@\n+hello\n');
  });

  it('reads commits, ranges, old files and blame', async () => {
    expect(await read('log', { path: 'a.txt' })).toMatch(/^\w+ [\d-]{10} Owner: Rename\n.* Begin$/);
    expect(await read('log', { revision: 'HEAD~1..' })).toMatch(/^.* Again$/);
    expect(await read('show', { revision: 'HEAD~1' })).toMatch(/Rename.*-two\n\+2\n/s);
    expect(await read('show', { revision: 'HEAD~2', path: 'a.txt:2-2' })).toBe('two\n');
    expect(await read('blame', { path: 'a.txt:2-3' })).toMatch(
      /^\w{8} [\d-]{10} Owner\n2\t2\nNot committed\n3\tthree\n$/,
    );
  });

  it('keeps to a workspace that is a subfolder', async () => {
    const app = { workspace: join(workspace, 'app') };
    expect(await read('status', app)).toBe('## main\nM  b.txt\n?? new.txt');
    expect((await read('show', { ...app, revision: 'HEAD~2' })).match(/^diff.*/gm)).toEqual([
      'diff --git a/b.txt b/b.txt',
    ]);
  });

  it.each([
    ...['HEAD', 'HEAD~1', 'HEAD~2'].map((revision) => ['show', revision]),
    ...['HEAD~2', 'HEAD~2...HEAD', 'HEAD..HEAD~2'].map((revision) => ['diff', revision]),
  ])('hides protected files under all their names in %s %s', async (what, revision) => {
    expect(await read(what, { revision })).not.toMatch(/SECRET|\.env|\.pem|\.key|early|middle|late|moved/);
  });

  it('refuses their paths, and revisions that are not commits', async () => {
    const codeOf = async (args) => (await client.refusal('git_read', { workspace, ...args })).code;
    for (const path of ['.env', 'early.txt', 'late.txt', 'moved.txt']) {
      for (const what of ['show', 'blame', 'log']) expect(await codeOf({ what, path })).toBe('policy_denied');
    }
    for (const revision of ['HEAD:.env', ':.env', blob, 'leak', 'HEAD^{tree}', `${blob}..HEAD`, `--output=${marker}`]) {
      for (const what of ['show', 'diff']) expect(await codeOf({ what, revision })).toBe('not_found');
    }
    expect(await read('diff', { path: ':(glob)*' })).toMatch(/^No changes to show/);
  });

  it("has run nothing of the repository's, and left its index alone", () => {
    expect(existsSync(marker)).toBe(false);
    expect(readFileSync(join(workspace, '.git/index'))).toEqual(index);
  });

  it('cuts a long diff, and names its files', async () => {
    writeFiles(fresh, { 'big.txt': 'line\n'.repeat(50_000) });
    const { text, more } = await client.call('git_read', { workspace: fresh, what: 'diff' });
    expect([text.length < 24_000, more]).toEqual([true, expect.stringContaining('big.txt, first.txt')]);
  });
});
