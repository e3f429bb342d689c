// The supervisor's snapshots around a job. `job-changes.ts` reads what they found.
import { toBridgeError } from '../base/errors.js';
import { isAlive } from '../os/identity.js';
import { whenFree } from '../os/lock.js';
import { UNDO_LOCK } from '../workspace/changes/layout.js';
import { forgetRecord, recordAfter, recordBefore } from '../workspace/changes/record.js';
import { readPatch } from '../workspace/changes/saved.js';
import type { ChangeSummary } from '../workspace/changes/summary.js';
import type { Protection } from '../workspace/protection.js';
import type { Ending } from './job.js';
import { type TrackedJob, writersIn } from './job-changes.js';
import type { Supervision } from './supervision.js';
import { appendText, replaceText } from './texts.js';

type Run = Supervision<TrackedJob>;

/** Runs `drive` between two snapshots. If the first fails, the job does not start. If the second fails, it only warns. */
export async function driveTracked(run: Run, protection: Protection, drive: () => Promise<Ending>): Promise<Ending> {
  const { runtime, job } = run;
  if (job.state === 'queued') {
    const refusal = await recordStart(run);
    if (refusal) return refusal;
  } else if (job.child && !isAlive(job.child)) {
    job.report.recording = { late: true };
  }
  const ending = await drive();
  run.save();
  run.refresh();
  if (job.started === null) forgetRecord(runtime.home, job.id);
  else await recordEnd(run, () => recordAfter(runtime.home, job.id, protection));
  return ending;
}

async function recordStart(run: Run): Promise<Ending | undefined> {
  const { runtime, job } = run;
  try {
    // A lost supervisor's snapshot may be old by now, and the owner's edits since are not the job's.
    if (job.report.recording) forgetRecord(runtime.home, job.id);
    markOverlaps(run);
    // From here on, `jobs undo` refuses to run in this workspace. Wait for any undo that has already begun.
    await whenFree(runtime.home, UNDO_LOCK);
    await recordBefore(runtime.home, job.id, String(job.workspace));
    return undefined;
  } catch (error) {
    forgetRecord(runtime.home, job.id);
    const { message, action } = toBridgeError(error);
    const cause = `It did not start, because its workspace could not be recorded. ${message} ${action}`;
    return { state: 'failed', actor: 'worker', reason: 'snapshot_failed', cause, neverRan: true };
  }
}

/** Notes on both jobs that they could write in the same folder at once. The job that starts later does this. */
function markOverlaps(run: Run): void {
  const { runtime, job } = run;
  runtime.db.transaction(() => {
    for (const other of writersIn(runtime, String(job.workspace))) {
      if (other.id === job.id) continue;
      appendText(runtime, job.id, 'overlaps', `${other.id}\n`);
      appendText(runtime, other.id, 'overlaps', `${job.id}\n`);
    }
    job.report.recording = {};
    run.save();
  });
}

/** Makes the record of an ended job with `record`, and stores its patch. A failure is noted in the report. */
export async function recordEnd({ runtime, job }: Run, record: () => Promise<ChangeSummary>): Promise<void> {
  try {
    const { added, changed, deleted } = await record();
    if (added + changed + deleted === 0) return;
    // Kept with the job's other texts, so that it can be read page by page.
    replaceText(runtime, job.id, 'diff', '');
    for await (const piece of readPatch(runtime.home, job.id)) {
      runtime.db.transaction(() => appendText(runtime, job.id, 'diff', piece));
    }
  } catch (error) {
    job.report.recording = { failure: `Its changes could not be recorded. ${toBridgeError(error).message}` };
  }
}
