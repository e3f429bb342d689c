import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { megabytesIn } from '../../test/support/peak-memory.js';

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

export async function timeMs(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Runs the contenders in turn, so that a busy moment costs all of them alike. The first round only warms up. */
export async function sideBySide(rounds, contenders) {
  const samples = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const [name, run] of Object.entries(contenders)) {
      const sample = await run(round);
      if (round > 0) samples[name].push(sample);
    }
  }
  return samples;
}

/** A process's resident memory: `VmRSS` now, or `VmHWM` at its peak. */
export function memoryMb(pid, field = 'VmRSS') {
  return megabytesIn(readFileSync(`/proc/${pid}/status`, 'utf8'), field);
}

export function idleNodeMb() {
  const args = ['-p', "fs.readFileSync('/proc/self/status', 'utf8')"];
  return megabytesIn(execFileSync(process.execPath, args, { env: {}, encoding: 'utf8' }));
}

export async function inScratch(work) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'bridge-bench-')));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
