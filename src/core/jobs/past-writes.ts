// Keeps the list of folders that jobs could write in, from which no program is run. Old and imported jobs count too.
import { existsSync } from 'node:fs';
import { agentFacts } from '../base/bridge/agent-facts.js';
import type { Runtime } from '../base/bridge/runtime.js';
import { databaseFile } from '../base/store/database.js';
import { recordWritten, writtenFoldersFile } from '../os/written-folders.js';

/** Call it with real paths, before a job or a client can write there. */
export function noteWriting(runtime: Runtime, folders: string[]): void {
  startWrittenFolders(runtime);
  recordWritten(runtime.home, folders);
}

/** A home that has jobs and no record yet gets one from those jobs. */
export function startWrittenFolders(runtime: Runtime): void {
  if (!existsSync(writtenFoldersFile(runtime.home)) && existsSync(databaseFile(runtime.home)))
    recordStoredJobs(runtime);
}

export function recordStoredJobs({ db, home }: Runtime): void {
  const sql = `SELECT DISTINCT agent, workspace, spec ->> 'mode' AS mode FROM jobs
    WHERE workspace IS NOT NULL AND started IS NOT NULL`;
  const jobs = db.all<{ agent: string; workspace: string; mode: string | null }>(sql);
  const writers = jobs.filter(({ agent, mode }) => agentFacts()[agent]?.couldWrite?.(mode));
  recordWritten(home, [...new Set(writers.map(({ workspace }) => workspace))]);
}
