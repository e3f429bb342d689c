// Each undo takes back one apply of a draft, the latest first. The draft's own record stays, so it can be applied again.
import type { DraftJob } from '../../core/agents/drafts/job.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { BridgeError } from '../../core/base/errors.js';
import { auditJob } from '../../core/jobs/audit.js';
import { readDraft, updateDraft } from '../../core/jobs/draft-rows.js';
import { applyUndo, planUndo, verifyNoConflicts } from '../../core/workspace/changes/undo.js';
import type { Choice } from '../../core/workspace/changes/undo-choice.js';
import type { UndoPlan } from '../../core/workspace/changes/undo-plan.js';
import type { Direction } from '../../core/workspace/changes/undo-task.js';
import { forgetApplies, listApplies } from '../../core/workspace/drafts/applied.js';
import { decide } from './draft-turn.js';
import { shortId } from './ids.js';
import { checkNoWriter } from './writers.js';

export function previewDraftUndo(bridge: Bridge, job: DraftJob, direction: Direction, choice: Choice): UndoPlan {
  const plan = planUndo(bridge.home, chooseApply(bridge, job, direction), 'undo', choice);
  checkNoWriter(bridge, job.workspace);
  // After a kill, the draft's row may need putting right even if no file does.
  return { ...plan, resuming: plan.resuming || readDraft(bridge, job.sessionId).taken === 'unfinished' };
}

export function undoDraft(bridge: Bridge, job: DraftJob, direction: Direction, choice: Choice): Promise<UndoPlan> {
  const { home } = bridge;
  const draft = job.sessionId;
  return decide(bridge, job, direction, async () => {
    const apply = chooseApply(bridge, job, direction);
    const plan = await applyUndo(home, apply, 'undo', choice, () => {
      verifyNoConflicts(previewDraftUndo(bridge, job, direction, choice));
      updateDraft(bridge, draft, () => ({ taken: 'unfinished' }));
    });
    const applies = listApplies(home, draft);
    const spent = plan.left + plan.skipped === 0 ? applies.slice(applies.indexOf(apply)) : [];
    const partial = spent.length < applies.length;
    updateDraft(bridge, draft, () => ({ taken: partial ? 'part' : 'undone' }));
    forgetApplies(home, spent);
    auditJob(bridge, job, 'undo', 'applied', { draft, paths: plan.steps.length, partial, ...bridge.owner });
    return plan;
  });
}

export function wayToReapply(bridge: Bridge, job: DraftJob): string {
  const { closed, takenJob } = readDraft(bridge, job.sessionId);
  if (closed === 'discarded' || closed === 'expired')
    return `It cannot be applied again, since it was ${closed === 'expired' ? 'left to expire' : closed}.`;
  return `To apply it again: ${ownerCommand(bridge.home, 'jobs', 'apply', shortId(takenJob ?? job.id))}`;
}

/** The latest apply of which something is left in the workspace. */
function chooseApply(bridge: Bridge, job: DraftJob, direction: Direction): string {
  const { taken, branch } = readDraft(bridge, job.sessionId);
  if (direction === 'redo') {
    throw new BridgeError('invalid_argument', 'A draft has no redo.', wayToReapply(bridge, job));
  }
  const applies = listApplies(bridge.home, job.sessionId);
  const remains = (id: string): boolean => {
    const { steps, conflicts, resuming } = planUndo(bridge.home, id, 'undo');
    return steps.length + conflicts.length > 0 || resuming;
  };
  const apply = applies.findLast(remains) ?? applies.at(-1);
  if (apply) return apply;
  if (job.outcome?.pruned) {
    throw new BridgeError('not_found', 'The draft was pruned, so its undo is gone.', 'Revert by hand.');
  }
  const message = `No file of your workspace holds an apply of this draft${taken === 'undone' ? ' any more' : ''}.`;
  const action =
    branch === null ? `See \`bridge jobs show ${shortId(job.id)}\`.` : `Delete the branch ${branch} with git.`;
  throw new BridgeError('conflict', message, action);
}
