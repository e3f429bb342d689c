import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, it } from 'vitest';
import { approveCodex } from '../../../src/core/agents/codex/submit.js';
import { pendingApproval } from '../../../src/core/jobs/approvals.js';
import { writersIn } from '../../../src/core/jobs/job-changes.js';
import { readJob } from '../../../src/core/jobs/queries.js';
import { exclusively } from '../../../src/core/os/lock.js';
import { UNDO_LOCK, undoMarker } from '../../../src/core/workspace/changes/layout.js';
import { auditEvents } from '../../support/bridge.js';
import { scratch } from '../../support/scratch.js';
import { FAKE_CODEX, gate, withWriteJobs } from './support.js';

let jobs: Awaited<ReturnType<typeof withWriteJobs>>;
beforeAll(async () => {
  jobs = await withWriteJobs();
});

const read = (...parts: string[]) => readFileSync(join(...parts), 'utf8');

describe('bridge jobs undo', () => {
  it('previews, asks, restores bytes, modes, links and deletions, and can be undone itself', async () => {
    const folder = jobs.project({ 'a.txt': 'one\r\n', private: 'mine', '.gitignore': '.env\n', '.env': 'KEY=1' });
    chmodSync(join(folder, 'private'), 0o600);
    symlinkSync('a.txt', join(folder, 'link'));
    const id = await jobs.run(
      folder,
      'RUN:echo two > a.txt; rm private; ln -sf new link; echo x > new; : > .gitignore',
    );

    const declined = jobs.terminal('jobs', 'undo', id.slice(6, 12));
    await declined.waitFor('[y/N]');
    expect(declined.output()).toMatch(/restore +a\.txt\n.*\n +delete +new\n +create +private/);
    declined.type('\r');
    await declined.waitFor('Nothing was changed.');
    expect(read(folder, 'a.txt')).toBe('two\n');

    const agreed = jobs.terminal('jobs', 'undo', id);
    await agreed.waitFor('[y/N]');
    agreed.type('y\r');
    expect(await agreed.exited).toBe(0);
    expect(readdirSync(folder).sort()).toEqual(['.env', '.gitignore', 'a.txt', 'link', 'private']);
    expect(read(folder, 'a.txt')).toBe('one\r\n');
    expect(statSync(join(folder, 'private')).mode & 0o777).toBe(0o600);
    expect(readlinkSync(join(folder, 'link'))).toBe('a.txt');
    expect((await jobs.cli('jobs', 'show', id)).stdout).toContain('completed, then undone');
    expect((await jobs.cli('jobs', 'undo', id)).stdout).toContain('Nothing to undo');

    expect((await jobs.cli('jobs', 'undo', id, '--redo', '--yes', '--json')).json().applied).toBe(true);
    expect([read(folder, 'a.txt'), existsSync(join(folder, 'private'))]).toEqual(['two\n', false]);
    const audited = auditEvents(jobs.home).filter(({ subject, outcome }) => subject === id && outcome === 'applied');
    expect(audited.map(({ action }) => action)).toEqual(['undo', 'redo']);
  });

  it('changes nothing for a script without --yes, and says what it would keep', async () => {
    const folder = jobs.project({ '.gitignore': '*.log\n' });
    const id = await jobs.run(folder, 'RUN:touch new build.log');
    const refused = await jobs.cli('jobs', 'undo', id);
    expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('Pass --yes') });
    expect(refused.stdout).toMatch(/keep +build\.log +was touched while the job ran, but is not on record/);
    const preview = (await jobs.cli('jobs', 'undo', id, '--dry-run', '--json')).json();
    expect(preview).toMatchObject({ applied: false, steps: [{ path: 'new', action: 'delete' }] });
    expect(existsSync(join(folder, 'new'))).toBe(true);
  });

  it('names a file that changed since, even while the question was open, and changes nothing', async () => {
    const folder = jobs.project({ a: 'old', b: 'old' });
    const id = await jobs.run(folder, 'RUN:echo new > a; echo new > b');
    const terminal = jobs.terminal('jobs', 'undo', id);
    await terminal.waitFor('[y/N]');
    writeFileSync(join(folder, 'b'), 'my own edit');
    terminal.type('y\r');
    await terminal.waitFor('Nothing was changed: b has changed since');
    expect(await terminal.exited).toBe(1);
    expect([read(folder, 'a'), read(folder, 'b')]).toEqual(['new\n', 'my own edit']);
    expect(auditEvents(jobs.home).at(-1)).toMatchObject({ action: 'undo', outcome: 'refused', subject: id });
  });

  it('never writes through a parent that has become a symlink', async () => {
    const [folder, outside] = [jobs.project({ 'src/a': 'old' }), scratch()];
    const id = await jobs.run(folder, 'RUN:rm src/a');
    rmSync(join(folder, 'src'), { recursive: true });
    symlinkSync(outside, join(folder, 'src'));
    expect((await jobs.cli('jobs', 'undo', id, '--yes')).stderr).toContain('src/a is below a folder');
    expect(readdirSync(outside)).toEqual([]);
  });

  it('refuses while a job runs in the workspace, then undoes it as cancelled and the one before as failed', async () => {
    const folder = jobs.project();
    const failed = await jobs.run(folder, 'RUN:touch first\nEXIT:3');
    const running = await jobs.start(folder, `RUN:touch second\nHOLD:${gate().path}`);
    await expect.poll(() => existsSync(join(folder, 'second'))).toBe(true);
    expect((await jobs.cli('jobs', 'undo', running, '--yes', '--json')).json().error.code).toBe('busy');
    expect((await jobs.cli('jobs', 'undo', failed, '--yes')).stderr).toContain(
      `${running.slice(0, 14)} is running in this`,
    );

    expect((await jobs.cli('jobs', 'cancel', running)).stdout).toContain('is cancelled');
    for (const id of [running, failed]) expect((await jobs.cli('jobs', 'undo', id, '--yes')).exitCode).toBe(0);
    expect(readdirSync(folder)).toEqual([]);
  });

  it('holds back a job that starts during an undo, so that its record begins after the undo', async () => {
    const folder = jobs.project({ a: 'as a job left it' });
    let id = '';
    await exclusively(jobs.owner.home, UNDO_LOCK, async () => {
      id = await jobs.submit(folder, 'RUN:cp a copy');
      approveCodex(jobs.owner, readJob(jobs.owner, id), pendingApproval(jobs.owner, id).id);
      await expect.poll(() => writersIn(jobs.owner, folder)).toHaveLength(1);
      expect((await jobs.client.call('codex_task_status', { job_id: id, wait_seconds: 1 })).status).toBe('queued');
      writeFileSync(join(folder, 'a'), 'restored');
    });
    const { changes } = await jobs.client.call('codex_task_result', { job_id: id, wait_seconds: 60 });
    expect([changes.files, read(folder, 'copy')]).toMatchObject([[{ path: 'copy' }], 'restored']);
  });

  it('refuses a job that overlapped another, and names that one', async () => {
    const [folder, hold] = [jobs.project(), gate()];
    const slow = await jobs.start(folder, `HOLD:${hold.path}`);
    const quick = await jobs.run(folder, 'RUN:touch made');
    hold.open();
    await jobs.end(slow);
    expect((await jobs.cli('jobs', 'undo', slow, '--yes')).stderr).toContain(`It overlapped ${quick.slice(0, 14)}`);
    expect((await jobs.cli('jobs', 'diff', quick)).stderr).toContain('Warning: Another job could write');
    expect(readdirSync(folder)).toEqual(['made']);
  });

  it('is not held up by a job that failed to spawn meanwhile', async () => {
    const binary = join(scratch(), 'codex');
    writeFileSync(binary, `#!/bin/sh\nexec '${FAKE_CODEX}' "$@"\n`, { mode: 0o755 });
    const own = await withWriteJobs(binary);
    const [folder, hold] = [own.project(), gate()];
    const slow = await own.start(folder, `RUN:touch made\nHOLD:${hold.path}`);
    await expect.poll(() => existsSync(join(folder, 'made'))).toBe(true);
    writeFileSync(binary, '#!/no/such/interpreter\n');
    const failed = readJob(own.owner, await own.run(folder, 'RUN:touch never'));
    expect(failed).toMatchObject({ state: 'failed', started: null, report: { recording: {} } });
    hold.open();
    await own.end(slow);
    expect((await own.cli('jobs', 'undo', slow, '--yes')).stdout).toContain('Undone.');
    expect(readdirSync(folder)).toEqual([]);
  });

  it.each([
    ['half way', ['a']],
    ['after its last write', ['a', 'b']],
  ])('finishes an undo that died %s, and keeps the job from pruning until then', async (_when, restored) => {
    const folder = jobs.project({ a: 'old', b: 'old' });
    const id = await jobs.run(folder, 'RUN:echo new > a; echo new > b');
    // What a killed undo leaves. The library's own tests kill one for real.
    writeFileSync(undoMarker(jobs.owner.home, id), '');
    for (const name of restored) writeFileSync(join(folder, name), 'old');

    expect((await jobs.cli('jobs', 'prune', '--older-than', '0', '--yes', '--json')).json().kept).toEqual([id]);
    expect((await jobs.cli('jobs', 'undo', id, '--yes')).stdout).toContain('An earlier undo stopped part way.');
    expect([read(folder, 'a'), read(folder, 'b')]).toEqual(['old', 'old']);
    expect(existsSync(undoMarker(jobs.owner.home, id))).toBe(false);
  });
});

describe('bridge jobs diff', () => {
  it('escapes controls, hides protected content, colours a terminal, and gives git an exact patch with --raw', async () => {
    const folder = jobs.project({ 'dos.txt': 'one\r\n' });
    const id = await jobs.run(folder, String.raw`RUN:printf 'two\033[2J\r\n' > dos.txt; echo hunter2 > .env`);
    const { stdout } = await jobs.cli('jobs', 'diff', id);
    expect(stdout).toContain('# These lines end in CRLF.\n@@ -1 +1 @@\n-one\n+two\\u001b[2J');
    expect(stdout).not.toContain('u000d');
    expect(stdout).toContain('# .env: added; its content is protected');
    expect(stdout).not.toContain('hunter2');

    const terminal = jobs.terminal('jobs', 'diff', id, '--raw');
    await terminal.exited;
    expect(terminal.raw()).toContain('\x1b[32m+two');
    expect(terminal.raw()).not.toContain('\x1b[2J');

    const input = `${(await jobs.cli('jobs', 'diff', id, '--raw')).stdout}\r\n`;
    await execa('git', ['apply', '--reverse'], { cwd: folder, input });
    expect(read(folder, 'dos.txt')).toBe('one\r\n');
  });
});
