import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, beforeEach, vi } from 'vitest';
import { locateHome } from '../../../../src/core/base/home.js';
import { recordAfter, recordBefore } from '../../../../src/core/workspace/changes/record.js';
import { readPatch } from '../../../../src/core/workspace/changes/saved.js';
import { applyUndo, planUndo } from '../../../../src/core/workspace/changes/undo.js';
import { PROTECTED_NAMES } from '../../../../src/core/workspace/secret-names.js';
import { bundleForChild } from '../../../support/bundle.js';
import { scratch, writeFiles } from '../../../support/scratch.js';

export const PROTECTION = { names: PROTECTED_NAMES, paths: [] };

// The real user's git settings must not reach a test.
beforeEach(() => {
  vi.stubEnv('HOME', scratch());
  vi.stubEnv('XDG_CONFIG_HOME', '');
});
afterEach(() => vi.unstubAllEnvs());

/** A workspace holding `files`, and a home in which to record jobs. */
export function setUp(files = {}, root = scratch()) {
  writeFiles(root, files);
  const home = locateHome(scratch());
  return {
    root,
    home,
    at: (path) => join(root, path),
    write: (more) => writeFiles(root, more),
    read: (path) => fs.readFileSync(join(root, path), 'utf8'),
    remove: (path) => fs.rmSync(join(root, path), { recursive: true }),
    move: (from, to) => fs.renameSync(join(root, from), join(root, to)),
    tree: () => readTree(root),
    async job(work, id = 'job') {
      await recordBefore(home, id, root);
      await work();
      return recordAfter(home, id, PROTECTION);
    },
    async patch(id = 'job') {
      let text = '';
      for await (const piece of readPatch(home, id)) text += piece;
      return text;
    },
    plan: (id = 'job') => planUndo(home, id, 'undo'),
    undo: (id = 'job') => applyUndo(home, id, 'undo'),
    redo: (id = 'job') => applyUndo(home, id, 'redo'),
  };
}

export function git(cwd, ...args) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  const env = { PATH: process.env.PATH, HOME: process.env.HOME };
  return execFileSync('git', [...identity, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' });
}

export function commitAll(root) {
  git(root, 'init', '--template=');
  git(root, 'add', '.');
  git(root, 'commit', '--allow-empty', '-m', 'Start');
}

/** Every path's type, permissions and bytes, read without the product's code. */
export function readTree(root, below = '', tree = {}) {
  const locate = (path) => Buffer.concat([Buffer.from(root), Buffer.from(path, 'latin1')]);
  for (const name of fs.readdirSync(locate(below), 'latin1')) {
    const path = `${below}/${name}`;
    const stats = fs.lstatSync(locate(path));
    tree[path] = stats.mode.toString(8);
    if (stats.isFile()) tree[path] += ` ${fs.readFileSync(locate(path), 'latin1')}`;
    if (stats.isSymbolicLink()) tree[path] += ` ${fs.readlinkSync(locate(path), 'latin1')}`;
    if (stats.isDirectory()) readTree(root, path, tree);
  }
  return tree;
}

export const listed = (summary) => summary.files.map(({ change, path }) => `${change} ${path}`);

let driver: string;

beforeAll(async () => {
  const folder = scratch();
  fs.chmodSync(folder, 0o755);
  driver = await bundleForChild(new URL('driver.ts', import.meta.url), folder);
});

/** Runs one call of the library in a process of its own. See driver.ts for `request`. */
export function startDriver(request, options = {}) {
  const child = spawn(process.execPath, [driver, JSON.stringify(request)], {
    stdio: ['pipe', 'pipe', 'inherit'],
    ...options,
  });
  let stdout = '';
  child.stdout.on('data', (text) => {
    stdout += text;
  });
  const ended = once(child, 'close').then(([, signal]) => ({ signal, ...JSON.parse(stdout.trim() || '{}') }));
  return { child, ended };
}
