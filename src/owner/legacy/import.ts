import { existsSync } from 'node:fs';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { BridgeError } from '../../core/base/errors.js';
import type { Home } from '../../core/base/home.js';
import { databaseFile } from '../../core/base/store/database.js';
import { recordStoredJobs } from '../../core/jobs/past-writes.js';
import { auditArchive, notYetIn, readAuditLines, storeAuditLines } from './audit.js';
import { codexJobs } from './codex.js';
import { isContextWanted, readContexts, storeContext } from './contexts.js';
import { hermesRuns } from './hermes.js';
import { isJobWanted, type LegacyJob, storeJob } from './legacy-job.js';
import { openCodeJobs } from './opencode.js';
import { planSettings, storeSettings } from './settings.js';
import { locateLegacy } from './source.js';

/** `new` counts the entries that the home lacks, or holds in an earlier state. */
export type Count = { found: number; new: number };

export type LegacyImport = {
  ok: true;
  source: string;
  home: string;
  imported: boolean;
  settings: { added: { key: string; value: unknown }[]; kept: string[] };
  counts: Record<JobKind | 'contexts' | 'audit_events', Count>;
  warnings: string[];
};

const JOB_KINDS = { hermes_runs: hermesRuns, codex_jobs: codexJobs, opencode_jobs: openCodeJobs };

type JobKind = keyof typeof JOB_KINDS;

/** Commit this often, since other processes that use the home wait for the write lock meanwhile. */
const BATCH_MS = 200;

/** Reads every row, so it fails wherever the import would. It does not create a home that does not exist yet. */
export function previewImport(bridge: Bridge, folder: string): LegacyImport {
  const { home } = bridge;
  const legacy = locateLegacy(folder, home);
  const { changes, kept, warnings } = planSettings(home, legacy);
  const isEmpty = !existsSync(databaseFile(home));
  const countJobs = (kind: JobKind): Count =>
    count(requireIdle(JOB_KINDS[kind](legacy)), (job) => isEmpty || isJobWanted(bridge.db, job));
  const events = readAuditLines(legacy);
  const counts = {
    hermes_runs: countJobs('hermes_runs'),
    codex_jobs: countJobs('codex_jobs'),
    opencode_jobs: countJobs('opencode_jobs'),
    contexts: count(readContexts(legacy), (context) => isEmpty || isContextWanted(bridge.db, context)),
    audit_events: { found: events.length, new: notYetIn(auditArchive(home), events).length },
  };
  const added = changes.map(({ key, value }) => ({ key: key.filter((part) => part !== -1).join('.'), value }));
  return {
    ok: true,
    source: legacy.root,
    home: home.root,
    imported: false,
    settings: { added, kept },
    counts,
    warnings,
  };
}

/** Every step is atomic and can be repeated, so running the import again finishes one that was killed. */
export function importLegacy(bridge: Bridge, folder: string): LegacyImport {
  const preview = previewImport(bridge, folder);
  const { home } = bridge;
  const legacy = locateLegacy(folder, home);
  // Import the settings first, since each imported run stores the address of its Hermes.
  storeSettings(home, planSettings(home, legacy));
  const lostLogs = Object.values(JOB_KINDS).flatMap((read) => storeJobs(bridge, requireIdle(read(legacy))));
  recordStoredJobs(bridge);
  storeContexts(bridge, legacy);
  storeAuditLines(bridge, notYetIn(auditArchive(home), readAuditLines(legacy)));

  const details = Object.fromEntries(Object.entries(preview.counts).map(([kind, count]) => [kind, count.new]));
  bridge.audit.record({ component: 'bridge', action: 'migrate', subject: legacy.root, outcome: 'imported', details });
  const warnings = [...preview.warnings, ...lostLogs.map((id) => `The log of ${id} was not found.`)];
  return { ...preview, imported: true, warnings };
}

export function hasNothingNew({ settings, counts }: LegacyImport): boolean {
  return settings.added.length === 0 && Object.values(counts).every((count) => count.new === 0);
}

function* requireIdle(jobs: Iterable<LegacyJob>): Generator<LegacyJob> {
  for (const job of jobs) {
    if (job.alive) {
      const action = 'Let it end, or cancel it through the old bridge. Then try again.';
      throw new BridgeError('busy', `Job ${job.id} of the old bridge is alive (${job.alive}).`, action);
    }
    yield job;
  }
}

function count<Item>(items: Iterable<Item>, isNew: (item: Item) => boolean): Count {
  const total = { found: 0, new: 0 };
  for (const item of items) {
    total.found++;
    if (isNew(item)) total.new++;
  }
  return total;
}

/** Returns the ids of the jobs whose logs are lost. */
function storeJobs(bridge: Bridge, jobs: Iterator<LegacyJob>): string[] {
  const lostLogs: string[] = [];
  let next = jobs.next();
  const storeBatch = (): void => {
    for (const until = Date.now() + BATCH_MS; !next.done && Date.now() < until; next = jobs.next()) {
      if (!isJobWanted(bridge.db, next.value)) continue;
      const converted = next.value.convert(bridge);
      storeJob(bridge, converted);
      if (converted.logMissing) lostLogs.push(next.value.id);
    }
  };
  while (!next.done) bridge.db.transaction(storeBatch);
  return lostLogs;
}

function storeContexts({ db }: Bridge, legacy: Home): void {
  db.transaction(() => {
    for (const context of readContexts(legacy)) if (isContextWanted(db, context)) storeContext(db, context);
  });
}
