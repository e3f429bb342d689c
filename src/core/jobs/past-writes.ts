// Fills the record of written folders, also for jobs that ran under a version or a bridge that kept none.
import { existsSync } from 'node:fs';
import type { Runtime } from '../base/bridge/runtime.js';
import { databaseFile } from '../base/store/database.js';
import { recordWritten, writtenFoldersFile } from '../os/written-folders.js';

/** Call it with real paths, before a job or a client can write there. */
export function noteWriting(runtime: Runtime, folders: string[]): void {
  startRecord(runtime);
  recordWritten(runtime.home, folders);
}

/** A home that has jobs and no record yet gets one from those jobs. */
export function startRecord(runtime: Runtime): void {
  if (!existsSync(writtenFoldersFile(runtime.home)) && existsSync(databaseFile(runtime.home)))
    recordStoredJobs(runtime);
}

export function recordStoredJobs({ db, home }: Runtime): void {
  const sql = `SELECT DISTINCT workspace FROM jobs WHERE workspace IS NOT NULL AND started IS NOT NULL
    AND (agent IN ('opencode', 'worker_trusted') OR spec ->> 'mode' = 'workspace-write')`;
  recordWritten(
    home,
    db.all<{ workspace: string }>(sql).map(({ workspace }) => workspace),
  );
}
