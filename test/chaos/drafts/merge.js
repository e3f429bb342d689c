// What an apply should write, worked out with git and none of the bridge's code.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readTree, writeTree } from './tree.js';

export const CONFLICT = Symbol('conflict');

/** The tree that the patch makes of `base`. Undefined if it does not fit. */
export function patched(base, patch) {
  return inScratch(base, (folder) => (git(folder, ['apply'], patch).status === 0 ? readTree(folder) : undefined));
}

/** One file's text, or CONFLICT. Undefined stands for a file that is not there. */
export function merged({ base, owner, draft }) {
  if (owner === base || owner === draft) return draft;
  if ([base, owner, draft].includes(undefined)) return CONFLICT;
  const { status, stdout } = inScratch(Object.entries({ base, owner, draft }), (folder) =>
    git(folder, ['merge-file', '--stdout', 'owner', 'base', 'draft']),
  );
  return status === 0 ? stdout : CONFLICT;
}

function git(cwd, args, input) {
  const env = { PATH: process.env.PATH, GIT_CEILING_DIRECTORIES: tmpdir(), GIT_CONFIG_NOSYSTEM: '1' };
  return spawnSync('git', args, { cwd, env, input, encoding: 'latin1' });
}

function inScratch(tree, work) {
  const folder = mkdtempSync(join(tmpdir(), 'bridge-chaos-merge-'));
  try {
    writeTree(folder, tree);
    return work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
