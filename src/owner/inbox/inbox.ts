// The owner's side of approvals: what is shown, and what an answer does.

import type { Bridge } from '../../core/base/bridge/bridge.js';
import { now } from '../../core/base/clock.js';
import { BridgeError } from '../../core/base/errors.js';
import {
  type Approval,
  COMMAND_MARGIN_SECONDS,
  type Decision,
  decideApproval,
  isOpen,
  pendingApproval,
  pendingApprovals,
  readApproval,
} from '../../core/jobs/approvals.js';
import { auditJob } from '../../core/jobs/audit.js';
import { denyStart } from '../../core/jobs/cancel.js';
import type { Job } from '../../core/jobs/job.js';
import { recallEnvironment } from '../../core/jobs/origin.js';
import { readJob } from '../../core/jobs/queries.js';
import { isWaitingForRoom } from '../../core/jobs/queue.js';
import { lookAfter, sweep } from '../../core/jobs/supervisors.js';
import { readText } from '../../core/jobs/texts.js';
import { awaitJob, waitUpTo } from '../../core/jobs/waiting.js';
import { loadOwnerSide } from '../../toolsets/agents.js';

/** Everything that the owner is shown before deciding. */
export type Request = { approval: Approval; job: Job; facts: Record<string, string | null>; prompt: string };

const CONFIRMATION_MS = 25_000;

export async function describeRequest(bridge: Bridge, approval: Approval): Promise<Request> {
  const job = readJob(bridge, approval.jobId);
  const facts = { ...(await loadOwnerSide(job)).describe(job), ...missingVariables(bridge, job) };
  return { approval, job, facts, prompt: readText(bridge, job.id, 'prompt') };
}

function missingVariables(bridge: Bridge, job: Job): Request['facts'] {
  const missing = job.state === 'awaiting_approval' ? recallEnvironment(bridge, job.id)?.missing : undefined;
  if (!missing?.length) return {};
  return {
    runs_without: `${missing.join(', ')} (the server that took the job had these, and cannot be asked for them)`,
  };
}

/** Every request that waits for the owner, oldest first. */
export function waitingRequests(bridge: Bridge): Promise<Request[]> {
  sweep(bridge);
  return Promise.all(pendingApprovals(bridge).map((approval) => describeRequest(bridge, approval)));
}

export function requestOf(bridge: Bridge, job: Job): Promise<Request> {
  const { id, state } = lookAfter(bridge, job);
  const approval = pendingApproval(bridge, id);
  if (approval) return describeRequest(bridge, approval);
  throw new BridgeError('conflict', `It is not waiting for approval; it is ${state}.`, 'See `bridge approvals`.');
}

/** The reason why the request can only be denied, or null if it can be approved. */
export function blockerOf({ approval }: Request): string | null {
  const late = approval.subject.kind === 'command' && approval.expires - now() < COMMAND_MARGIN_SECONDS;
  return (
    approval.blocker ?? (late ? 'It expires within seconds, and a late approval could reach the next command.' : null)
  );
}

export function checkApprovable(request: Request): void {
  const blocker = blockerOf(request);
  if (blocker)
    throw new BridgeError(
      'conflict',
      `This cannot be approved safely. ${blocker}`,
      'Deny it, and have the task sent again.',
    );
}

/** Returns the job once the decision has taken effect. */
export async function answerRequest(bridge: Bridge, request: Request, decision: Decision): Promise<Job> {
  try {
    if (decision === 'approved' && isOpen(request.approval)) checkApprovable(request);
    return await (request.approval.subject.kind === 'start' ? answerStart : answerCommand)(bridge, request, decision);
  } catch (error) {
    if (error instanceof BridgeError) {
      const details = { code: error.code, trace_id: error.traceId, ...bridge.owner };
      auditJob(bridge, request.job, decision === 'approved' ? 'approve' : 'deny', 'refused', details);
    }
    throw error;
  }
}

/** Like `answerRequest`, but giving the same answer again only waits for the first to take effect. */
export function answerOnce(bridge: Bridge, request: Request, decision: Decision): Promise<Job> {
  if (readApproval(bridge, request.approval.id)?.state !== decision) return answerRequest(bridge, request, decision);
  return request.approval.subject.kind === 'start' ? awaitStart(bridge, request.job) : awaitDelivery(bridge, request);
}

async function answerStart(bridge: Bridge, { approval, job }: Request, decision: Decision): Promise<Job> {
  if (decision === 'denied') denyStart(bridge, job, approval.id);
  else (await loadOwnerSide(job)).approveStart?.(bridge, job, approval.id);
  return awaitStart(bridge, job);
}

function awaitStart(bridge: Bridge, job: Job): Promise<Job> {
  const settled = (current: Job): boolean => current.state === 'running' || isWaitingForRoom(bridge, current);
  return awaitJob(bridge, readJob(bridge, job.id), waitUpTo(CONFIRMATION_MS), settled);
}

/** The supervisor passes the decision on, since only the supervisor knows what the agent is waiting for now. */
function answerCommand(bridge: Bridge, request: Request, decision: Decision): Promise<Job> {
  decideApproval(bridge, request.job, request.approval.id, decision);
  return awaitDelivery(bridge, request);
}

async function awaitDelivery(bridge: Bridge, { approval, job }: Request): Promise<Job> {
  const delivery = (): string => readApproval(bridge, approval.id)?.delivery ?? 'sending';
  const current = await awaitJob(bridge, job, waitUpTo(CONFIRMATION_MS), () => delivery() !== 'sending');
  if (delivery() === 'delivered') return current;
  const action = 'See what is waiting now with `bridge approvals`.';
  if (delivery() === 'sending')
    throw new BridgeError('outcome_unknown', 'The agent has not confirmed the answer.', action);
  throw new BridgeError('conflict', `The answer was not accepted. ${delivery()}`, action);
}
