// Reviewing and undoing a job's changes. The undo is in core/workspace/changes; this file decides when it may run.

import { isDraftJob } from '../../core/agents/drafts/job.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { BridgeError, toBridgeError } from '../../core/base/errors.js';
import { auditJob } from '../../core/jobs/audit.js';
import { isLive, type Job } from '../../core/jobs/job.js';
import { type JobChanges, overlapsOf, requireChanges, undoStateOf } from '../../core/jobs/job-changes.js';
import { amendOutcome } from '../../core/jobs/writes.js';
import { applyUndo, planUndo } from '../../core/workspace/changes/undo.js';
import type { Choice } from '../../core/workspace/changes/undo-choice.js';
import type { UndoPlan } from '../../core/workspace/changes/undo-plan.js';
import type { Direction } from '../../core/workspace/changes/undo-task.js';
import { previewDraftUndo, undoDraft } from './draft-undo.js';
import { shortId } from './ids.js';
import { checkNoWriter } from './writers.js';

export function requireRecord(bridge: Bridge, job: Job): JobChanges {
  if (isDraftJob(job) && job.spec.mode === 'draft' && isLive(job)) {
    throw new BridgeError('busy', 'The job has not ended, so it has no diff yet.', 'Wait for it, or cancel it.');
  }
  if (!job.outcome?.pruned) return requireChanges(bridge, job);
  const action = 'To keep jobs longer, raise retention.days, or --older-than when you prune.';
  throw new BridgeError('not_found', 'The job was pruned, so its diff and its undo are gone.', action);
}

/** What an undo would do now. It changes nothing, and throws if there can be no undo. */
export function previewUndo(bridge: Bridge, job: Job, direction: Direction, choice: Choice): UndoPlan {
  if (isDraftJob(job)) return previewDraftUndo(bridge, job, direction, choice);
  checkUndoable(bridge, job);
  return planUndo(bridge.home, job.id, direction, choice);
}

export function hasWork({ steps, resuming }: UndoPlan): boolean {
  return steps.length > 0 || resuming;
}

/** Repeats the preview's checks, since files may have changed while the owner was reading it. */
export async function undoJob(bridge: Bridge, job: Job, direction: Direction, choice: Choice): Promise<UndoPlan> {
  if (isDraftJob(job)) return undoDraft(bridge, job, direction, choice);
  try {
    const plan = await applyUndo(bridge.home, job.id, direction, choice, () => checkUndoable(bridge, job));
    const { steps, kept, skipped, left, unmoved, partial } = plan;
    if (hasWork(plan)) {
      // After a redo, count only `unmoved` paths: a conflict in a file that was never undone leaves nothing undone.
      const marks =
        direction === 'undo'
          ? { undone: left + skipped === 0, undonePartly: partial }
          : { undone: false, undonePartly: unmoved > 0 };
      amendOutcome(bridge.db, job.id, marks);
    }
    auditJob(bridge, job, direction, 'applied', { paths: steps.length, kept: kept.length, partial });
    return plan;
  } catch (cause) {
    const error = toBridgeError(cause);
    const outcome = undoStateOf(bridge, job) === 'unfinished' ? 'unfinished' : 'refused';
    auditJob(bridge, job, direction, outcome, { code: error.code, trace_id: error.traceId });
    throw error;
  }
}

function checkUndoable(bridge: Bridge, job: Job): void {
  requireRecord(bridge, job);
  const overlaps = overlapsOf(bridge, job).map(shortId);
  if (overlaps.length > 0) {
    const message = `It overlapped ${overlaps.join(', ')} in the workspace, so an undo could destroy that work too.`;
    throw new BridgeError('conflict', message, `Revert by hand, going by \`bridge jobs diff ${shortId(job.id)}\`.`);
  }
  checkNoWriter(bridge, String(job.workspace));
}
