// Decides whether a draft may be applied, and stores what came of it. The merge is in core/workspace/drafts.
// An apply names one job and reads only that job's record, which never changes. So what is applied is what was shown.
import { freeDraft } from '../../core/agents/drafts/files.js';
import type { DraftJob } from '../../core/agents/drafts/job.js';
import { titleOf } from '../../core/agents/drafts/title.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { BridgeError } from '../../core/base/errors.js';
import { oneLine } from '../../core/base/text/terminal.js';
import { auditJob } from '../../core/jobs/audit.js';
import { jobsOfDraft, readDraft, updateDraft } from '../../core/jobs/draft-rows.js';
import { type Fate, offersChanges, readFate } from '../../core/jobs/fate.js';
import { isLive, type Job } from '../../core/jobs/job.js';
import { noteWriting } from '../../core/jobs/past-writes.js';
import { readJob } from '../../core/jobs/queries.js';
import { listApplies } from '../../core/workspace/drafts/applied.js';
import { type ApplyPlan, type ApplyRequest, applyDraft, planApply } from '../../core/workspace/drafts/apply.js';
import { isWritableUnder, listGrants, permitWorkspace } from '../../core/workspace/grants.js';
import { protectionOf } from '../../core/workspace/owner-protection.js';
import { requireRecord } from './changes.js';
import { decide, inTurn, requireDraft } from './draft-turn.js';
import { shortId } from './ids.js';
import { checkNoWriter } from './writers.js';

/** No paths means the whole draft. A branch implies a commit, whose message is the draft's title unless one is given. */
export type ApplyChoice = Pick<ApplyRequest, 'paths' | 'exact'> & {
  commit?: boolean;
  branch?: string;
  message?: string;
};

export type Applied = ApplyPlan & { commit: string | null; branch: string | null; fate: Fate };

/** What an apply would do now. It changes nothing, and throws if there can be no apply. */
export function previewApply(bridge: Bridge, job: Job, choice: ApplyChoice): Promise<ApplyPlan> {
  return inTurn(bridge, () => planApply(bridge.home, job.id, permit(bridge, job, choice)));
}

/** Repeats the preview's checks, since files and settings may have changed while the owner was reading it. */
export async function applyJob(bridge: Bridge, job: Job, choice: ApplyChoice): Promise<Applied> {
  const applied = await decide(bridge, job, 'apply', () => carryOut(bridge, requireDraft(job), choice));
  if (!applied.fate.open) await freeDraft(bridge.home, applied.fate.draft);
  return applied;
}

/** The draft's jobs after this one that have changed its copy, or still may. Newest first. */
export function laterJobs(bridge: Bridge, job: DraftJob): Job[] {
  const jobs = jobsOfDraft(bridge, job.sessionId);
  const place = jobs.findIndex(({ id }) => id === job.id);
  return jobs.slice(0, place).filter((later) => isLive(later) || later.started !== null);
}

async function carryOut(bridge: Bridge, job: DraftJob, choice: ApplyChoice): Promise<Applied> {
  const { id, sessionId: draft, workspace } = job;
  const request = permit(bridge, job, choice);
  // Also for a branch, whose files reach the folder with a checkout.
  noteWriting(bridge, [workspace]);
  const beforeWriting = (): void => {
    checkNoWriter(bridge, workspace);
    updateDraft(bridge, draft, () => ({ taken: 'unfinished', takenJob: id }));
  };
  const { commit = null, ...plan } = await applyDraft(bridge.home, id, { ...request, beforeWriting });
  const whole = await leavesNothing(bridge, job, request, plan);
  updateDraft(bridge, draft, (row) => ({
    taken: whole ? 'whole' : 'part',
    takenJob: id,
    branch: commit && (choice.branch ?? null),
    commit: commit ?? row.commit,
    closed: row.closed ?? (whole && laterJobs(bridge, job).length === 0 ? 'applied' : null),
  }));
  const fate = readFate(bridge, draft);
  const details = { draft, workspace, paths: plan.steps.length, commit, branch: choice.branch ?? null };
  auditJob(bridge, job, 'apply', fate.state, { ...details, ...bridge.owner });
  return { ...plan, commit, branch: choice.branch ?? null, fate };
}

/** Several applies of some paths each can add up to the whole. */
async function leavesNothing(bridge: Bridge, job: DraftJob, request: ApplyRequest, done: ApplyPlan): Promise<boolean> {
  if (!request.paths?.length || request.commit?.branch !== undefined) return done.left === 0;
  const { steps, conflicts } = await planApply(bridge.home, job.id, { protection: request.protection });
  return steps.length + conflicts.length === 0;
}

function permit(bridge: Bridge, given: Job, choice: ApplyChoice): ApplyRequest {
  const job = requireDraft(readJob(bridge, given.id));
  checkApplicable(bridge, job, choice);
  const { workspace, spec } = job;
  const grants = listGrants(bridge, 'codex');
  permitWorkspace(bridge, grants, {
    asked: workspace,
    mode: 'workspace-write',
    outside: `${workspace} is gone, or is no longer one of your workspaces.`,
    action: 'To apply the draft, the folder must exist and be allowed: `bridge workspace add DIR --write`.',
  });
  const { paths, exact, commit, branch } = choice;
  if (branch === undefined) checkNoWriter(bridge, workspace);
  const message = choice.message ?? (oneLine(titleOf(bridge, readJob(bridge, job.sessionId))) || 'Apply a draft');
  return {
    protection: protectionOf(bridge, spec.protection),
    paths,
    exact,
    commit: commit || branch !== undefined ? { message, branch } : undefined,
    mayWrite: (path) => isWritableUnder(grants, path),
  };
}

function checkApplicable(bridge: Bridge, job: DraftJob, { branch }: ApplyChoice): void {
  const row = readDraft(bridge, job.sessionId);
  const refuse = (message: string, action: string): never => {
    throw new BridgeError('conflict', message, action);
  };
  if (job.spec.mode === 'read') refuse('That job only read, and its copy was thrown away.', 'Start a draft.');
  if (row.closed === 'discarded' || row.closed === 'expired') {
    refuse(`The draft ${row.closed === 'expired' ? 'has expired' : 'was discarded'}.`, 'Start a new one.');
  }
  requireRecord(bridge, job);
  if (!offersChanges(bridge, job.id) && listApplies(bridge.home, row.id).length === 0) {
    refuse('The job has no changes to apply.', `See \`bridge jobs show ${shortId(job.id)}\`.`);
  }
  const later = laterJobs(bridge, job).find(({ id }) => id === row.takenJob);
  if (later && row.taken !== 'undone') {
    refuse(`The follow-up ${shortId(later.id)} was applied after this job.`, 'Apply that one, or undo it first.');
  }
  if (row.taken === 'unfinished' && branch !== undefined) {
    refuse('An apply or undo of this draft stopped part way.', 'Apply it without --branch, or undo it, first.');
  }
}
