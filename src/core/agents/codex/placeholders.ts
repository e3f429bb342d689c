// While a command runs, Codex's sandbox keeps it from creating certain names, by mounting over an empty folder of each
// name. A Codex that is stopped in mid-command leaves those folders in the workspace.
import { lstatSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../base/attempt.js';
import type { Runtime } from '../../base/bridge/runtime.js';
import { liveJobs } from '../../jobs/queries.js';
import { isAlive } from '../../os/identity.js';
import type { CodexJob } from './job.js';

export const GUARDED_NAMES: string[] = ['.git', '.aws', '.agents', '.codex'];

/** The guarded names that the owner does not have in the job's workspace. Call it before Codex starts. */
export function freeNames(runtime: Runtime, job: CodexJob): string[] {
  // A folder that exists now may be only the placeholder of another running job, so that job's list counts too.
  const theirs = neighboursOf(runtime, job).flatMap(({ report }) => report.freeNames ?? []);
  const exists = (name: string): boolean => !!lstatSync(join(String(job.workspace), name), { throwIfNoEntry: false });
  return GUARDED_NAMES.filter((name) => theirs.includes(name) || !exists(name));
}

export function clearPlaceholders(runtime: Runtime, job: CodexJob): void {
  // Removing a folder also removes the mounts on it, which would unprotect the name for another Codex that still runs
  // here. That job clears the placeholders when it ends.
  if (neighboursOf(runtime, job).some(({ child }) => isAlive(child))) return;
  for (const name of job.report.freeNames ?? []) {
    // It fails if that is gone already, or is no empty folder and so no placeholder.
    attempt(() => rmdirSync(join(String(job.workspace), name)));
  }
}

/** The other Codex write jobs that have begun in the same folder. */
function neighboursOf(runtime: Runtime, { id, workspace }: CodexJob): CodexJob[] {
  const jobs = liveJobs(runtime) as CodexJob[];
  return jobs.filter((other) => other.id !== id && other.workspace === workspace && other.report.freeNames);
}
