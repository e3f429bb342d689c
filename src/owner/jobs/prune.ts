// Pruning deletes a job's large or private data. Its row stays, so that its request id can never run twice.
import { existsSync, rmSync } from 'node:fs';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { now } from '../../core/base/clock.js';
import { crashLogOf } from '../../core/jobs/crash-log.js';
import { readJob } from '../../core/jobs/queries.js';
import { endedWithTexts } from '../../core/jobs/texts.js';
import { eraseContent } from '../../core/jobs/writes.js';
import { recordFolder, undoMarker } from '../../core/workspace/changes/layout.js';
import { forgetRecords } from '../../core/workspace/changes/record.js';
import { loadOwnerSide } from '../../toolsets/agents.js';
import { chooseDraftJobs, releaseDraftJobs } from './draft-prune.js';

export type PrunePlan = {
  ids: string[];
  /** The length of their prompts and output. */
  chars: number;
  /** How many have a record of changes, and so lose their undo. */
  records: number;
  /** Jobs that are old enough, but are kept until their interrupted undo is finished. */
  kept: string[];
  /** Drafts that are old enough, but are kept since they are at work or wait for the owner. */
  open_drafts: string[];
};

const DAY_SECONDS = 86_400;

// Work in small steps, since each step blocks both the event loop and other writers to the database.
const BATCH_JOBS = 50;
const BATCH_PAGES = 2000;

/** Finds the jobs that reached a final state over `days` ago and still have their texts. It changes nothing. */
export function planPrune(bridge: Bridge, days: number, agent?: string): PrunePlan {
  const { db, home } = bridge;
  const cutoff = now() - days * DAY_SECONDS;
  const drafts = chooseDraftJobs(bridge, cutoff, agent);
  const old = [...endedWithTexts(db, cutoff, agent).filter(({ id }) => !drafts.all.has(id)), ...drafts.prunable];
  const plan: PrunePlan = { ids: [], chars: 0, records: 0, kept: [], open_drafts: drafts.spared };
  for (const { id, chars } of old) {
    const recorded = existsSync(recordFolder(home, id));
    if (recorded && existsSync(undoMarker(home, id))) {
      plan.kept.push(id);
      continue;
    }
    plan.ids.push(id);
    plan.chars += chars;
    if (recorded) plan.records++;
  }
  return plan;
}

/** Returns how many jobs were pruned. If this is interrupted, the next plan finds the remaining jobs. */
export async function pruneJobs(bridge: Bridge, { ids }: PrunePlan, actor: 'owner' | 'retention'): Promise<number> {
  let pruned = 0;
  for (let start = 0; start < ids.length; start += BATCH_JOBS) {
    pruned += await pruneBatch(bridge, ids.slice(start, start + BATCH_JOBS));
    await letOthersRun();
  }
  if (pruned === 0) return 0;
  const details = { jobs: pruned, actor };
  bridge.audit.record({ component: 'bridge', action: 'prune', subject: 'jobs', outcome: 'pruned', details });
  await shrinkDatabase(bridge);
  return pruned;
}

async function pruneBatch(bridge: Bridge, ids: string[]): Promise<number> {
  const { db, home } = bridge;
  // Delete records before texts: after an interruption, `planPrune` finds unfinished jobs by their texts.
  const free = forgetRecords(home, await releaseDraftJobs(bridge, ids));
  const jobs = free.map((id) => readJob(bridge, id));
  const owners = await Promise.all(jobs.map(loadOwnerSide));
  // Without this, a deleted prompt stays readable in the unused part of a page.
  db.sqlite.pragma('secure_delete = FAST');
  db.transaction(() => {
    for (const [index, job] of jobs.entries()) {
      owners[index]?.prune?.(bridge, job);
      rmSync(crashLogOf(home, job.id), { force: true });
      eraseContent(db, job.id);
    }
  });
  return jobs.length;
}

/** SQLite keeps freed pages for reuse unless it is told to give them back. */
async function shrinkDatabase({ db }: Bridge): Promise<void> {
  for (let pages = db.count('PRAGMA freelist_count'); pages > 0; pages -= BATCH_PAGES) {
    db.sqlite.exec(`PRAGMA incremental_vacuum(${BATCH_PAGES})`);
    await letOthersRun();
  }
  db.sqlite.pragma('wal_checkpoint(TRUNCATE)');
}
