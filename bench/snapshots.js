// Times the recording of a workspace of 10,000 files, each call in a fresh process as in a job's supervisor.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { bundleForChild } from '../test/support/bundle.js';
import { idleNodeMb, inScratch, median } from './support/measure.js';

const FILES = 10_000;
const ROUNDS = 5;
const SUPERVISORS = new URL('../src/core/jobs/supervisors.ts', import.meta.url);

export default function snapshots() {
  return inScratch(async (folder) => {
    const workspace = await makeWorkspace(join(folder, 'workspace'));
    const script = await bundleForChild(new URL('support/snapshot-job.js', import.meta.url), folder);
    const { NODE_FLAGS } = await inScratch(async (place) => import(await bundleForChild(SUPERVISORS, place)));
    const job = (id) => runNode(...NODE_FLAGS, script, join(folder, 'home'), id, workspace);
    const cold = job('cold');
    const warm = Array.from({ length: ROUNDS }, (_, round) => job(`warm-${round}`));
    const usual = (key) => median(warm.map((run) => run[key]));
    return [
      { name: 'First snapshot of 10,000 files', ours: cold.beforeMs, unit: 'ms' },
      { name: 'Later snapshot of 10,000 files', ours: usual('beforeMs'), unit: 'ms' },
      { name: 'Snapshot and patch after 10 edits', ours: usual('afterMs'), unit: 'ms' },
      { name: 'Peak memory of both, beside idle node', ours: usual('peakMb'), peer: idleNodeMb(), unit: 'MB' },
    ];
  });
}

async function makeWorkspace(workspace) {
  for (let n = 0; n < FILES; n++) {
    const folder = join(workspace, String(n % 100));
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${Math.floor(n / 100)}.txt`), `line of file ${n}\n`.repeat(100));
  }
  // Files written in the last two seconds are read again, which those of a real workspace seldom are.
  await setTimeout(2200);
  return workspace;
}

function runNode(...args) {
  return JSON.parse(execFileSync(process.execPath, args, { env: { PATH: process.env.PATH }, encoding: 'utf8' }));
}
