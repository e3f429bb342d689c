import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { beforeEach } from 'vitest';
import { applyDraft, planApply } from '../../../../src/core/workspace/drafts/apply.js';
import { openCopy } from '../../../../src/core/workspace/drafts/copy.js';
import { recordDraft } from '../../../../src/core/workspace/drafts/record.js';
import { bundleForChild } from '../../../support/bundle.js';
import { scratch, writeFiles } from '../../../support/scratch.js';
import { commitAll, PROTECTION, setUp } from '../changes/support.js';

beforeEach(() => writeFiles(process.env.HOME, { '.gitconfig': '[user]\nname = Owner\nemail = owner@example.com\n' }));

/** Twelve lines, of which those in `edits` are replaced. */
export const lines = (edits = {}, end = '\n') =>
  Array.from({ length: 12 }, (_, index) => (edits[index + 1] ?? `line ${index + 1}`) + end).join('');

/** Enough files for a folder to be overlaid. */
export const bulk = (folder) =>
  Object.fromEntries(Array.from({ length: 1001 }, (_, n) => [`${folder}/${n}.js`, `${n}`]));

export function repository(files) {
  const root = scratch(files);
  commitAll(root);
  return root;
}

export async function openWhole(home, request) {
  const { copy, storeBase } = await openCopy(home, 'draft', request);
  await storeBase();
  return copy;
}

/** A draft of `root`. `owner` and `job` change the workspace and the copy. */
export async function startDraft(root, { overlays = true, protection = PROTECTION } = {}) {
  const owner = setUp({}, root);
  const { home } = owner;
  const open = () => openWhole(home, { workspace: root, protection, canOverlay: () => overlays });
  const copy = await open();
  const layers = scratch();
  const upperOf = ({ target }) => join(layers, target.replaceAll('/', '_'));
  const bind = (mount) => {
    const { kind, source, target } = mount;
    if (kind === 'copy') return ['--bind', source, target];
    const folders = [upperOf(mount), `${upperOf(mount)}-work`];
    for (const folder of folders) fs.mkdirSync(folder, { recursive: true });
    return ['--overlay-src', source, '--overlay', ...folders, target];
  };
  return {
    home,
    owner,
    copy,
    open,
    job: setUp({}, copy.mounts[0].source),
    record: (job = 'job') => recordDraft(home, { draft: 'draft', job, protection, upperOf }),
    plan: (request = {}) => planApply(home, 'job', { protection, ...request }),
    apply: (request = {}, job = 'job') => applyDraft(home, job, { protection, ...request }),
    /** Runs a script that sees the system and the copy's mounts, and nothing else. */
    inside(script) {
      const system = ['/usr', '/bin', '/lib', '/lib64'].flatMap((path) => ['--ro-bind-try', path, path]);
      const mounts = copy.mounts.toSorted((a, b) => a.target.length - b.target.length).flatMap(bind);
      const args = ['--unshare-all', ...system, '--dev', '/dev', ...mounts, '--chdir', root, 'sh', '-ec', script];
      const { stdout, stderr } = spawnSync('bwrap', args, { encoding: 'utf8', env: { PATH: '/usr/bin:/bin' } });
      return stdout + stderr;
    },
  };
}

/** A script that leaves a mark if it is ever run. */
export function tripwire() {
  const folder = scratch();
  return { script: `#!/bin/sh\ntouch ${folder}/ran-$(basename "$0")\ncat\n`, tripped: () => fs.readdirSync(folder) };
}

let driver;

/** Returns whether the call was killed, which it is not once `at` lies past its last step. */
export async function runUntil(at, call, home, request) {
  driver ??= await bundleForChild(new URL('driver.ts', import.meta.url), scratch());
  const input = JSON.stringify({ call, home, at, request: { protection: PROTECTION, ...request } });
  const { signal, status, stderr } = spawnSync(process.execPath, [driver, input], { encoding: 'utf8' });
  if (status) throw new Error(stderr);
  return signal === 'SIGKILL';
}
