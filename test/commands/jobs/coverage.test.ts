// What the built product says of a job's changes is all that it saw, and no more.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { scratch } from '../../support/scratch.js';
import { gate, withWriteJobs } from './support.js';

const GIT = 'git -c user.name=Test -c user.email=test@example.com';
const INIT = `git init -qb main && git add . && ${GIT} commit -qm Start`;

let jobs: Awaited<ReturnType<typeof withWriteJobs>>;
beforeAll(async () => {
  jobs = await withWriteJobs();
});

const read = (...parts: string[]) => readFileSync(join(...parts), 'utf8');
const listed = (paths) => paths.flatMap(({ change, path }) => (change ? `${change} ${path}` : []));

/** Runs the command `work` as a job, in a folder that holds `files` and that the command `prepare` has set up. */
async function runIn(files, prepare: string, work: string) {
  const folder = jobs.project(files);
  execFileSync('sh', ['-ec', prepare], { cwd: folder, env: { PATH: process.env.PATH, HOME: scratch() } });
  const id = await jobs.run(folder, `RUN:${work}`);
  const { changes, warnings } = await jobs.client.call('codex_task_result', { job_id: id });
  const undo = async (...more) => (await jobs.cli('jobs', 'undo', id, '--yes', ...more)).stdout;
  return { folder, id, changes, codes: warnings.map(({ code }) => code), undo };
}

describe('nested repositories', () => {
  it('have their working files recorded and restored, each under its own ignore rules', async () => {
    const { folder, changes, undo } = await runIn(
      { '.gitignore': '*.txt', 'app/.gitignore': '*.log', 'app/a.log': '' },
      `cd app; ${INIT}; echo mine > uncommitted.txt`,
      'rm app/uncommitted.txt',
    );
    expect(listed(changes.files)).toEqual(['deleted app/uncommitted.txt']);
    expect(changes.not_covered.paths).toEqual([{ path: 'app/a.log', reason: 'ignored' }]);
    expect(await undo()).toContain('Undone.');
    expect(read(folder, 'app/uncommitted.txt')).toBe('mine\n');
  });

  it('include submodules', async () => {
    const { changes } = await runIn(
      { 'origin/a': 'old' },
      `(cd origin; ${INIT}); git init -q; git -c protocol.file.allow=always submodule -q add "$PWD/origin" lib`,
      'echo new > lib/a; git -C lib branch side',
    );
    expect(listed(changes.files)).toEqual(['changed lib/a']);
    expect(listed(changes.not_covered.paths)).toEqual(['added lib/.git/refs/heads/side']);
  });

  it('are not made by an empty .git', async () => {
    const files = { '.gitignore': '*.log', 'sub/a': 'old' };
    const { changes } = await runIn(files, 'mkdir .git sub/.git', 'echo new | tee sub/a sub/b.log');
    expect(listed(changes.files)).toEqual(['changed sub/a']);
    expect(changes.not_covered.paths).toEqual([{ path: 'sub/b.log', reason: 'ignored', change: 'added' }]);
  });
});

describe('what is not covered', () => {
  it.each([
    ['echo new > node_modules/x/index.js', 'changed node_modules'],
    ['rm node_modules/x/index.js', 'changed node_modules'],
    ['echo true > .git/hooks/pre-commit', 'added .git/hooks/pre-commit'],
    ['git config core.pager cat', 'changed .git/config'],
    ['git checkout -q --detach', 'changed .git/HEAD'],
    [`${GIT} commit -q --allow-empty -m More`, 'changed .git/refs/heads/main'],
    ['git rm -q --cached a', 'changed .git/index'],
    ['rm -rf .git/objects/??', 'changed .git/objects'],
    ['rm -rf .git', 'deleted .git'],
  ])('is reported apart from the files after `%s`', async (work, expected) => {
    const files = { a: '1', '.gitignore': 'node_modules/', 'node_modules/x/index.js': 'old' };
    const { id, changes, codes, undo } = await runIn(files, INIT, work);
    expect([changes.files, codes]).toEqual([[], ['uncovered_changes']]);
    expect(listed(changes.not_covered.paths)).toContain(expected);
    const { stderr } = await jobs.cli('jobs', 'diff', id);
    expect(stderr).toMatch(/No recorded file changed; \d uncovered paths? touched/);
    expect(stderr.replace(/ +/g, ' ')).toContain(expected);
    expect(await undo()).toContain('Not restored: the');
  });

  it('is not put down to the job alone, since the owner may have touched it meanwhile', async () => {
    const folder = jobs.project({ a: '1' });
    const shell = (command) => execFileSync('sh', ['-ec', command], { cwd: folder, env: { PATH: process.env.PATH } });
    shell(INIT);
    const hold = gate();
    const job_id = await jobs.start(folder, `HOLD:${hold.path}`);
    const status = async () => (await jobs.client.call('codex_task_status', { job_id })).status;
    await expect.poll(status, { timeout: 20_000 }).toBe('running');
    shell('git branch mine');
    hold.open();
    await jobs.end(job_id);
    expect((await jobs.cli('jobs', 'diff', job_id)).stderr).toContain('or something else while it ran, also touched');
    expect((await jobs.cli('jobs', 'undo', job_id)).stdout).toMatch(/heads\/mine +was touched while the job ran/);
  });

  it('is not reported for a job that only reads', async () => {
    const files = { a: '1', '.gitignore': 'deps/', 'deps/x': '' };
    const { id, codes } = await runIn(files, INIT, 'touch a; git status; git log; git diff; cat deps/x');
    expect(codes).toEqual([]);
    expect((await jobs.cli('jobs', 'diff', id)).stderr).toBe('No file changed.');
  });

  it("leaves one changed file after a test run's caches, and makes the undo partial", async () => {
    const { id, changes, undo } = await runIn(
      { '.gitignore': '__pycache__/', 'src/a.py': 'old' },
      INIT,
      "echo new > src/a.py; mkdir src/__pycache__ .cache; touch src/__pycache__/a.pyc; echo '*' > .cache/.gitignore",
    );
    expect(listed(changes.files)).toEqual(['changed src/a.py']);
    expect(await undo()).toMatch(/keep +src\/__pycache__.*Partly undone\./s);
    expect((await jobs.cli('jobs', 'show', id)).stdout).toContain('completed, then partly undone');
    const { warnings } = await jobs.client.call('codex_task_result', { job_id: id });
    expect(warnings.map(({ code }) => code)).toContain('undo_partial');
  });

  it('names nothing in a folder that a link in .git leads to', async () => {
    const outside = scratch({ 'private-name': '' });
    const { changes } = await runIn({ a: '' }, `${INIT}; rm -rf .git/hooks`, `ln -s ${outside} .git/hooks`);
    expect(listed(changes.not_covered.paths)).toEqual(['added .git/hooks']);
  });
});

describe('a recorded file', () => {
  const FILES = { '.gitignore': '.env\ndata/', '.env': 'KEY=1', 'config.txt': 'old', 'data/db': 'rows' };

  it('comes back after an ignored file was moved over it, and so does that file', async () => {
    const { id, folder, undo } = await runIn(FILES, INIT, 'mv .env config.txt');
    expect((await jobs.cli('jobs', 'diff', id)).stdout).not.toContain('KEY=1');
    await undo();
    expect([read(folder, 'config.txt'), read(folder, '.env')]).toEqual(['old', 'KEY=1']);
    await undo('--redo');
    expect([read(folder, 'config.txt'), existsSync(join(folder, '.env'))]).toEqual(['KEY=1', false]);
  });

  it('comes back beside what was moved over it from an ignored folder', async () => {
    const { id, folder, undo } = await runIn(FILES, INIT, 'mv data/db config.txt');
    await undo();
    expect([read(folder, 'config.txt'), read(folder, `config.txt.moved-by-${id.slice(0, 14)}`)]).toEqual([
      'old',
      'rows',
    ]);
  });

  it('comes back once the owner has removed the FIFO that took its place', async () => {
    const { folder, undo } = await runIn(FILES, INIT, 'rm config.txt; mkfifo config.txt');
    expect(await undo()).toMatch(/keep +config\.txt +took the place/);
    execFileSync('rm', [join(folder, 'config.txt')]);
    await undo();
    expect(read(folder, 'config.txt')).toBe('old');
  });

  it.each(['sub/.gitignore', '.git/info/exclude', '.git/config', '.git/index', '.git/HEAD'])(
    'is restored though the job made %s a FIFO',
    async (path) => {
      const work = `echo new > sub/a; rm -f ${path}; mkfifo ${path}`;
      const { folder, changes, undo } = await runIn({ 'sub/a': 'old' }, INIT, work);
      expect([listed(changes.files), changes.not_covered.touched]).toEqual([['changed sub/a'], 1]);
      await undo();
      expect(read(folder, 'sub/a')).toBe('old');
    },
  );

  it('is listed before 160 added ones', async () => {
    const { changes } = await runIn({ y: '', z: '' }, 'true', 'touch $(seq 160); rm y; echo new > z');
    expect(listed(changes.files).slice(0, 3)).toEqual(['deleted y', 'changed z', 'added 1']);
  });
});

it('stores equal content once, across jobs and workspaces, and doctor shows the size', async () => {
  const { project, run, cli, home } = await withWriteJobs();
  const content = (n, bytes) => Buffer.alloc(bytes, `${n} `);
  const files = Object.fromEntries(Array.from({ length: 44 }, (_, n) => [n, content(n, n < 4 ? 2 ** 20 : 100_000)]));
  const [one, other] = [project(files), project(files)];
  for (const folder of [one, one, other, one]) await run(folder, 'RUN:touch *');
  const mebibytes = (folder) => Number.parseInt(execFileSync('du', ['-sk', folder], { encoding: 'utf8' }), 10) / 1024;
  const records = mebibytes(join(home, 'state/changes'));
  expect(records).toBeGreaterThan(7.8);
  expect(records).toBeLessThan(8.5);

  const { detail } = (await cli('doctor', '--json')).json().checks.find(({ name }) => name === 'Disk use');
  const [total, shown] = detail.match(/[\d.]+(?= MiB)/g).map(Number);
  expect(shown).toBeCloseTo(records, 0);
  expect(total).toBeCloseTo(mebibytes(home), 0);

  await cli('jobs', 'prune', '--older-than', '0', '--yes');
  expect(readdirSync(join(home, 'state/changes/pool'))).toEqual([]);
});
