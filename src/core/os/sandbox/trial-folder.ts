// The folder of a sandbox that is only tried. Its name says whose it is, so that a killed process's can be removed.
import { mkdtempSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Home, stateFolder } from '../../base/home.js';
import { inspectProcess } from '../identity.js';
import { removeSandboxFolder } from './folder.js';
import { endSandbox } from './processes.js';

const NAME = /^probe-(\d+)-(\d+)-/;

export function makeTrialFolder(home: Home): string {
  return mkdtempSync(join(stateFolder(home), `probe-${process.pid}-${inspectProcess(process.pid)?.startTicks}-`));
}

export function sandboxOfTrial(root: string): string {
  return join(root, 'sandbox');
}

export async function endTrial(root: string): Promise<void> {
  await endSandbox({ folder: sandboxOfTrial(root) });
  await removeSandboxFolder(root);
}

export async function endAbandonedTrials(home: Home): Promise<void> {
  for (const name of readdirSync(stateFolder(home))) {
    const [, pid, startTicks] = NAME.exec(name) ?? [];
    if (pid && inspectProcess(Number(pid))?.startTicks !== Number(startTicks)) await endTrial(join(home.state, name));
  }
}
