import type { Actor } from '../base/audit/actor.js';
import type { Runtime } from '../base/bridge/runtime.js';
import { decideApproval } from './approvals.js';
import type { Ending, Job } from './job.js';
import { finishJob, requestStop } from './lifecycle.js';
import { readJob } from './queries.js';
import { expireIfDue } from './supervisors.js';
import { awaitJob, type Wait } from './waiting.js';

const DENIED: Ending = { state: 'denied', actor: 'local_operator', reason: 'approval_denied' };

/** Clients know a withdrawn request as `denied`, so only this cause, which jobs have stored, tells the two apart. */
export const WITHDRAWN = 'It was cancelled before approval.';

/** Withdraws a job that awaits approval, or stops one that is under way. One that has ended stays as it is. */
export function cancelJob<Kind extends Job>(runtime: Runtime, job: Kind, by: Actor, wait: Wait): Promise<Kind> {
  if (job.state === 'awaiting_approval') expireIfDue(runtime, job);
  const withdrawal = { ...DENIED, cause: WITHDRAWN };
  if (!finishJob(runtime, job, 'awaiting_approval', withdrawal, { by })) requestStop(runtime, job, 'cancel', by);
  return awaitJob(runtime, readJob<Kind>(runtime, job.id), wait);
}

export function denyStart(runtime: Runtime, job: Job, approvalId: number): void {
  decideApproval(runtime, job, approvalId, 'denied', () => {
    finishJob(runtime, job, 'awaiting_approval', { ...DENIED, cause: 'The owner denied it, so it never ran.' });
  });
}
