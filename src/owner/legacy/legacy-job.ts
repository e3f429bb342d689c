// What the three kinds of old job have in common, and how one is stored.
import * as z from 'zod';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import type { Runtime } from '../../core/base/bridge/runtime.js';
import type { Database } from '../../core/base/store/database.js';
import type { Job, Outcome } from '../../core/jobs/job.js';
import { stateOf } from '../../core/jobs/queries.js';
import { appendText, type TextKind } from '../../core/jobs/texts.js';
import { BLANK_JOB, replaceJob } from '../../core/jobs/writes.js';

export type Converted = {
  job: Job;
  texts: Partial<Record<TextKind, string>>;
  /** The job ran, but its log was not found. */
  logMissing?: boolean;
};

/** A job in the old bridge's database. Only `convert` reads its logs, so a preview can skip them. */
export type LegacyJob = {
  id: string;
  /** Whether the old bridge knows how the job ended. */
  settled: boolean;
  /** Set if the old bridge could still act on the job, with the reason. */
  alive?: string;
  convert(bridge: Bridge): Converted;
};

/** Columns that later versions added are missing from older databases. */
export const optionalText = z.string().nullable().default(null);
export const optionalNumber = z.number().nullable().default(null);

/** A job that has ended, belongs to the owner, and has no process. */
export function blankJob(
  id: string,
  agent: string,
  created: number,
  outcome: Outcome,
): Omit<Job, 'spec' | 'maxRuntimeSeconds'> {
  const caller = 'hermes-mcp-bridge';
  return { ...BLANK_JOB, id, agent, created, outcome, state: outcome.state, caller, fingerprint: '', report: {} };
}

/** A job that was imported before is skipped, unless the old bridge has since learnt its unknown outcome. */
export function isJobWanted(db: Database, { id, settled }: LegacyJob): boolean {
  const state = stateOf(db, id);
  return !state || (settled && state === 'unknown');
}

/** Call it inside a transaction. */
export function storeJob(runtime: Runtime, { job, texts }: Converted): void {
  replaceJob(runtime.db, job);
  for (const [kind, text] of Object.entries(texts)) appendText(runtime, job.id, kind as TextKind, text ?? '');
}
