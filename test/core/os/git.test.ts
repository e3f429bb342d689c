import { appendFileSync, existsSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { gitLaunch } from '../../../src/core/os/git.js';
import { OwnerGit } from '../../../src/core/workspace/drafts/owner-git.js';
import { scratch } from '../../support/scratch.js';

async function repository() {
  const cwd = scratch({ a: 'text' });
  const base = { PATH: process.env.PATH, HOME: scratch() };
  const run = ({ file, args, env }) => execa(file, args, { cwd, env, extendEnv: false });
  const plain = (...args) => run({ file: 'git', args, env: base });
  await plain('init');
  await plain('add', 'a');
  return { cwd, plain, hardened: (args, settings = {}) => run(gitLaunch(args, settings, base)) };
}

it('starts no file monitor and leaves the index alone, unlike a plain git', async () => {
  const { cwd, plain, hardened } = await repository();
  await plain('config', 'core.fsmonitor', 'touch ran #');
  utimesSync(join(cwd, 'a'), 1000, 1000);
  const index = () => readFileSync(join(cwd, '.git/index'), 'hex');
  const before = index();
  await hardened(['status']);
  expect([existsSync(join(cwd, 'ran')), index() === before]).toEqual([false, true]);
  await plain('status');
  expect([existsSync(join(cwd, 'ran')), index() === before]).toEqual([true, false]);
});

it('fetches nothing, even from a folder', async () => {
  const { cwd, hardened } = await repository();
  await expect(hardened(['ls-remote', cwd])).rejects.toThrow("transport 'file' not allowed");
});

it.each(['filter.plain.clean', 'filter.a=b.clean'])("overrides the repository's %s", async (key) => {
  const { plain, hardened } = await repository();
  await plain('config', key, 'a-program');
  expect((await hardened(['config', '--get', key], { [key]: '' })).stdout).toBe('');
});

it("refuses an owner's repository with a filter that cannot be named, and so not switched off", async () => {
  const { cwd } = await repository();
  appendFileSync(join(cwd, '.git/config'), '[filter "\xff"]\nclean = a-program\n', 'latin1');
  await expect(OwnerGit.open(cwd)).rejects.toMatchObject({ code: 'policy_denied' });
});
