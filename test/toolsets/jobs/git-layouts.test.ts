// git_read on unusual repositories and at its limits, in the built product.
import { execFileSync } from 'node:child_process';
import { existsSync, linkSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { writeHome } from '../../support/bridge.js';
import { describeNeeding } from '../../support/needs.js';
import { scratch, writeFiles } from '../../support/scratch.js';
import { serve } from '../../support/setups.js';

const SETTINGS = ['user.name=Owner', 'user.email=owner@example.com', 'protocol.file.allow=always'];

describeNeeding({ git: 'git' }, 'git_read', () => {
  let client, granted, outside;
  const read = (workspace, what, more) => client.call('git_read', { workspace, what, ...more });
  const refusal = async (workspace, what, more) =>
    (await client.refusal('git_read', { workspace, what, ...more })).message;

  function repository(top, files) {
    const run = (args, input) =>
      execFileSync('git', [...SETTINGS.flatMap((each) => ['-c', each]), ...args], { cwd: top, input, stdio: 'pipe' });
    const git = (...args) => run(args);
    const commit = (message, changes = {}) => {
      writeFiles(top, changes);
      git('add', '-A');
      git('commit', '-qm', message);
    };
    /** Adds that many commits that change nothing. */
    const pad = (count) => {
      const empty = 'commit refs/heads/main\ncommitter O <o@example.com> 4000000000 +0000\ndata 0\n';
      run(['fast-import', '--quiet'], `${empty}from main^0\n${empty.repeat(count - 1)}`);
    };
    mkdirSync(top, { recursive: true });
    git('init', '-qb', 'main');
    commit('Begin', files);
    return { top, git, commit, pad };
  }

  beforeAll(async () => {
    granted = scratch();
    outside = repository(scratch(), { f: 'far\n' });
    client = await serve(writeHome(scratch(), { toolsets: ['jobs'], codex: { allowed_workspaces: [granted] } }));
  });

  it('reads a worktree, but no repository that a .git merely points at', async () => {
    outside.git('worktree', 'add', '-q', join(granted, 'tree'));
    expect((await read(join(granted, 'tree'), 'show')).text).toContain('+far');
    const far = join(outside.top, '.git');
    writeFiles(granted, {
      'file/.git': `gitdir: ${far}\n`,
      'twin/.git': `gitdir: ${far}/worktrees/tree\n`,
      'common/.git/HEAD': 'ref: refs/heads/main\n',
      'common/.git/commondir': far,
      'link/a': '',
    });
    symlinkSync(far, join(granted, 'link/.git'));
    for (const name of ['file', 'twin', 'common', 'link']) {
      expect(await refusal(join(granted, name), 'show')).toContain('a repository elsewhere');
    }
  });

  it("keeps the messages of other folders' commits from a subfolder", async () => {
    const { top, commit } = repository(join(granted, 'mono'), { 'app/a': 'a\n' });
    commit('Raise pay', { 'staff/pay': '1\n' });
    const app = join(top, 'app');
    expect(await refusal(app, 'show')).toContain('changes nothing in the workspace');
    expect(await refusal(app, 'log', { revision: 'HEAD^{/Raise}' })).toContain('names no commit');
    expect((await read(app, 'show', { revision: 'HEAD~1' })).text).toContain('Begin');
  });

  it('hides a protected file that a merge renamed', async () => {
    const { top, git, commit } = repository(join(granted, 'merge'), { 'a.key': 'SECRET\n' });
    git('checkout', '-qb', 'side');
    commit('Side', { side: 's\n' });
    git('checkout', '-q', 'main');
    git('merge', '--no-ff', '--no-commit', 'side');
    git('mv', 'a.key', 'plain.txt');
    commit('Merge');
    for (const what of ['show', 'blame']) expect(await refusal(top, what, { path: 'plain.txt' })).toContain('hidden');
  });

  it('names the changes that it cannot show, and runs nothing of a submodule', async () => {
    const { top, git, commit } = repository(join(granted, 'links'), { hard: 'h\n', 'dir/f': 'near\n' });
    git('submodule', 'add', outside.top, 'sub');
    commit('Add');
    const secrets = scratch({ f: 'SECRET\n', g: 'SECRET\n' });
    for (const name of ['hard', 'dir']) rmSync(join(top, name), { recursive: true });
    linkSync(join(secrets, 'g'), join(top, 'hard'));
    symlinkSync(secrets, join(top, 'dir'));
    writeFiles(top, { 'sub/f': 'fur\n', 'sub/.gitattributes': '* filter=y\n' });
    for (const key of ['filter.y.clean', 'core.fsmonitor']) git('-C', 'sub', 'config', key, `touch ${secrets}/ran`);

    const { text, note } = await read(top, 'diff');
    expect(text).toMatch(/-near\n# hard: .*\n# dir: new/);
    expect(text).not.toContain('SECRET');
    expect(note).toContain('submodules');
    expect((await read(top, 'status')).note).toBe(note);
    expect((await read(join(top, 'sub'), 'diff')).text).toContain('-far\n+fur');
    expect(existsSync(join(secrets, 'ran'))).toBe(false);
  });

  it('looks for renames in 5,000 commits, and logs 30', async () => {
    const { top, git, commit, pad } = repository(join(granted, 'long'), { 'a.key': 'decoy\n' });
    git('mv', 'a.key', 'plain.txt');
    commit('Rename');
    pad(4998);
    expect(await refusal(top, 'show', { path: 'plain.txt' })).toContain('hidden');
    const { text, more } = await read(top, 'log');
    expect([text.split('\n').length, more]).toEqual([30, expect.stringContaining('older commits')]);
  });

  it('keeps to its limits on files and their sizes', async () => {
    const { top } = repository(join(granted, 'large'), {
      short: 'one\n',
      blamed: Buffer.alloc(4 * 2 ** 20 + 1, 'x'),
      shown: Buffer.alloc(32 * 2 ** 20 + 1, 'x'),
    });
    writeFiles(top, Object.fromEntries(Array.from({ length: 501 }, (_, index) => [`n/${index}`, ''])));
    const { text, more } = await read(top, 'diff', { path: 'n' });
    expect([text.match(/^diff/gm).length, more]).toEqual([500, expect.stringContaining('501 files')]);
    expect(await refusal(top, 'blame', { path: 'blamed' })).toContain('4 MiB');
    expect(await refusal(top, 'show', { path: 'shown' })).toContain('too much');
    expect(await refusal(top, 'show', { path: 'short:2-3' })).toBe('The file ends at line 1.');
  });
});
