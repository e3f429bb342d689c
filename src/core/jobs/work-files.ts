// The files that a job needs only while its agent runs.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Home, stateFolder } from '../base/home.js';
import { removeTempFolder } from './temp-folder.js';

export const STREAMS = ['stdout', 'stderr'] as const;
export type Stream = (typeof STREAMS)[number];

/** `prompt` is for a command that takes its prompt as a file. */
export function spoolFile(home: Home, jobId: string, stream: Stream | 'prompt'): string {
  return join(stateFolder(home, 'spool'), `${jobId}.${stream}`);
}

export function removeSpools(home: Home, jobId: string): void {
  for (const stream of STREAMS) rmSync(spoolFile(home, jobId, stream), { force: true });
}

/** Call it before any end of a job is stored. Even one that never started may have had a supervisor that made them. */
export function removeWorkFiles(home: Home, jobId: string): void {
  removeSpools(home, jobId);
  rmSync(spoolFile(home, jobId, 'prompt'), { force: true });
  removeTempFolder(home, jobId);
}
