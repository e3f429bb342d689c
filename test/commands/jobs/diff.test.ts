import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { pairRenames } from '../../../src/core/workspace/diff/renames.js';
import { scratch } from '../../support/scratch.js';
import { withWriteJobs } from './support.js';

const jobs = await withWriteJobs();
const numbered = (name) => Array.from({ length: 150 }, (_, n) => `${name} ${n}\n`).join('');

it('shows renames, a list of files, and only the paths that are named', async () => {
  const files = { 'old/a.js': numbered('a'), 'old/b.js': numbered('b'), 'say "é".txt': 'one\n', gone: numbered('c') };
  const script = "mv old new; sed -i 's/^a 70$/edited/' new/a.js; sed -i s/one/two/ say*; rm gone; echo x > unlike";
  const folder = jobs.project(files);
  const id = await jobs.run(folder, `RUN:${script}`);
  const diff = (...args) => jobs.cli('jobs', 'diff', id, ...args);

  const stat = await diff('--stat');
  expect(
    stat.stdout
      .trim()
      .split('\n')
      .map((line) => line.split(/ {2,}/)),
  ).toEqual([
    ['deleted', 'gone', '+0 -150'],
    ['renamed', 'old/a.js → new/a.js', '+1 -1'],
    ['renamed', 'old/b.js → new/b.js', '+0 -0'],
    ['changed', 'say "é".txt', '+1 -1'],
    ['added', 'unlike', '+1 -0'],
  ]);
  expect(stat.stderr).toContain('5 files, +3 -152.');

  const renamed = (await diff('old/a.js')).stdout;
  expect(renamed).toMatch(/^diff --git a\/old\/a.js b\/new\/a.js\nrename from old\/a.js\nrename to new\/a.js\n/);
  expect(renamed.match(/^[+-]\w.*/gm)).toEqual(['-a 70', '+edited']);
  expect((await diff(join(folder, 'say "é".txt'))).stdout.match(/^[+-]\w.*/gm)).toEqual(['-one', '+two']);
  expect((await diff('new', '--json')).json().files.map(({ path }) => path)).toEqual(['new/a.js', 'new/b.js']);
  expect((await diff('--raw')).stdout).not.toContain('rename from');
  expect((await diff('nowhere')).stderr).toContain('no recorded change at nowhere');

  const copy = scratch(files);
  await execa('git', ['apply'], { cwd: copy, input: `${(await diff()).stdout.trimEnd()}\n` });
  expect((await execa('diff', ['-r', copy, folder])).stdout).toBe('');
});

it('reaches a file that lies past the cut in the patch, and keeps bytes that are not UTF-8 with --raw', async () => {
  const folder = jobs.project({ 'z.txt': 'old\n' });
  const id = await jobs.run(folder, String.raw`RUN:printf '%09000000d\n' 0 > big; printf 'caf\351\n' > z.txt`);
  expect((await jobs.cli('jobs', 'diff', id)).stdout).toMatch(/^# The patch is cut here.*jobs diff \w+ PATH/);
  const { stdout } = await execa(
    process.execPath,
    ['bin/run.js', 'jobs', 'diff', id, 'z.txt', '--raw', '--home', jobs.home],
    {
      encoding: 'buffer',
      stripFinalNewline: false,
    },
  );
  const copy = scratch({ 'z.txt': 'old\n' });
  await execa('git', ['apply'], { cwd: copy, input: stdout });
  expect(readFileSync(join(copy, 'z.txt'), 'latin1')).toBe('caf\xe9\n');
});

it('looks for edited renames among 1,000 files and 16 MiB, and for exact ones among any number', () => {
  const file = (side, path, hash, size = 4) => ({ path, lines: {}, [side]: { type: 'file', content: { hash, size } } });
  const read = ({ path }) => Buffer.from(path.startsWith('other') ? 'no\n' : 'yes\n');
  const paired = (others, size = 1) => {
    const files = [
      ...[file('before', 'same', 's'), file('after', 'moved', 's')],
      ...[file('before', 'like', 'a'), file('after', 'edited', 'b')],
      ...Array.from({ length: others }, (_, n) => file('after', `other${n}`, `o${n}`, size)),
    ];
    return [...pairRenames(files, read).keys()].map(({ path }) => path);
  };
  expect([paired(999), paired(1, 16 * 2 ** 20 - 8)]).toEqual(Array(2).fill(['moved', 'edited']));
  expect([paired(1000), paired(1, 16 * 2 ** 20 - 7)]).toEqual(Array(2).fill(['moved']));
});
