// What a job did to its workspace, for results and for the owner. `track-changes.ts` takes the snapshots.
import { existsSync } from 'node:fs';
import { unlessRefused } from '../base/attempt.js';
import type { Runtime } from '../base/bridge/runtime.js';
import { BridgeError } from '../base/errors.js';
import { isWithin } from '../base/paths.js';
import { formatCount } from '../base/text/units.js';
import { undoMarker } from '../workspace/changes/layout.js';
import { readSummary } from '../workspace/changes/saved.js';
import type { ChangeSummary } from '../workspace/changes/summary.js';
import type { Protection } from '../workspace/protection.js';
import { draftIdOf } from './draft-rows.js';
import { isLive, type Job, type Warning } from './job.js';
import { liveJobs } from './queries.js';
import { readText } from './texts.js';

/** A job's changes are recorded if it has a workspace and `recordChanges`, which names the files to keep out of the patch. */
export type TrackedSpec = { recordChanges?: Protection };

/** Present from the start of the first snapshot. */
export type TrackedReport = {
  recording: {
    /** Why there is no second snapshot. */
    failure?: string;
    /** The agent had ended, at an unknown time, before a supervisor came to take the second snapshot. */
    late?: true;
  };
};

export type TrackedJob = Job<TrackedSpec, TrackedReport>;

export type JobChanges = ChangeSummary & { overlapped: boolean };

/** Throws an error that says why, if the job has no record of changes. */
export function requireChanges(runtime: Runtime, job: TrackedJob): JobChanges {
  const { recording } = job.report;
  if (job.spec.recordChanges && isLive(job)) {
    throw new BridgeError(
      'busy',
      'Its changes are recorded when it ends, and it has not.',
      'Wait for it, or cancel it.',
    );
  }
  if (!recording || job.started === null) {
    const why = job.spec.recordChanges ? 'It never started' : 'It is not a job whose changes are recorded';
    throw new BridgeError('not_found', `${why}, so it has no diff.`, 'Choose a job that ran and could write.');
  }
  if (recording.failure) {
    const action = draftIdOf(job) ? 'If the draft is open, send a follow-up.' : 'Review the workspace by hand.';
    throw new BridgeError('unavailable', recording.failure, action);
  }
  return { ...readSummary(runtime.home, job.id), overlapped: overlapsOf(runtime, job).length > 0 };
}

/** Like `requireChanges`, but returns null in place of throwing. `changeWarnings` then tells what went wrong. */
export function changesOf(runtime: Runtime, job: TrackedJob): JobChanges | null {
  return unlessRefused(() => requireChanges(runtime, job)) ?? null;
}

export function changeWarnings(runtime: Runtime, job: TrackedJob): Warning[] {
  const { recording } = job.report;
  if (!recording || job.outcome?.pruned) return [];
  if (recording.failure) return [{ code: 'changes_not_recorded', message: recording.failure }];
  const warnings: Warning[] = [];
  if (overlapsOf(runtime, job).length > 0) {
    const message =
      "Another job could write in this workspace at the same time, so the changes may include that job's.";
    warnings.push({ code: 'overlapped', message });
  }
  if (recording.late) {
    const message = 'The job ended without a supervisor, so the changes may include edits that were made after it.';
    warnings.push({ code: 'changes_recorded_late', message });
  }
  const changes = changesOf(runtime, job);
  return [...warnings, ...(changes ? coverageWarnings(changes) : []), ...undoWarnings(runtime, job)];
}

function coverageWarnings({ not_covered: { touched, unchecked } }: ChangeSummary): Warning[] {
  const warnings: Warning[] = [];
  if (touched > 0) {
    const what = `${formatCount(touched, 'path')} not covered by the record, such as ignored files or parts of .git`;
    const message = `The job, or something else while it ran, also touched ${what}. The patch leaves such paths out, and undo has no copy of them.`;
    warnings.push({ code: 'uncovered_changes', message });
  }
  if (unchecked > 0) {
    const message = `The job may also have changed ${formatCount(unchecked, 'uncovered path')} that could not be checked.`;
    warnings.push({ code: 'not_checked', message });
  }
  return warnings;
}

/** How far the owner has taken a job's changes back. */
export type UndoState = 'whole' | 'partial' | 'unfinished';

export function undoStateOf(runtime: Runtime, job: TrackedJob): UndoState | null {
  if (!job.report.recording || !job.outcome) return null;
  if (existsSync(undoMarker(runtime.home, job.id))) return 'unfinished';
  const { undone, undonePartly } = job.outcome;
  if (undonePartly) return 'partial';
  if (!undone) return null;
  // Version 0.1.0 did not note whether an undo was partial, so that is worked out from the record of changes.
  const uncovered = undonePartly === undefined ? changesOf(runtime, job)?.not_covered : undefined;
  return uncovered?.touched || uncovered?.unchecked ? 'partial' : 'whole';
}

function undoWarnings(runtime: Runtime, job: TrackedJob): Warning[] {
  const state = undoStateOf(runtime, job);
  if (state === null) return [];
  if (state === 'whole') return [{ code: 'undone', message: 'The owner has taken these changes back.' }];
  if (state === 'unfinished') {
    const message = 'An undo or redo began and has not finished, so the files may be a mix of before and after.';
    return [{ code: 'undo_unfinished', message }];
  }
  const partial = { code: 'undo_partial', message: 'The job is only partly undone: some paths were not restored.' };
  const undone = { code: 'undone', message: 'The owner has taken back the changes that undo could restore.' };
  return job.outcome?.undone ? [undone, partial] : [partial];
}

/**
 * The ids of the jobs that could write in its workspace while it was recorded. They may be other clients', or pruned.
 * One that ended without ever starting wrote nothing, and does not count.
 */
export function overlapsOf(runtime: Runtime, job: Job): string[] {
  const ids = new Set(readText(runtime, job.id, 'overlaps').split('\n').filter(Boolean));
  const sql =
    "SELECT count(*) FROM jobs WHERE id = ? AND started IS NULL AND finished IS NOT NULL AND state != 'unknown'";
  return [...ids].filter((id) => runtime.db.count(sql, id) === 0);
}

/** The jobs that are being recorded now in `workspace`, or in a folder above or below it. */
export function writersIn(runtime: Runtime, workspace: string): Job[] {
  const jobs: TrackedJob[] = liveJobs(runtime);
  return jobs.filter(
    ({ report, workspace: other }) =>
      report.recording && other !== null && (isWithin(other, workspace) || isWithin(workspace, other)),
  );
}
