// A job's steps in the words of hermes-mcp-bridge's audit log, so that what reads that log can read this one.

import type { AuditEvent } from '../base/audit/log.js';
import { digString } from '../base/text/json.js';
import { type ProcessId, pidOf } from '../os/identity.js';

export type JobStep = Required<Pick<AuditEvent, 'action' | 'outcome' | 'details'>>;

export type AuditedJob = {
  id: string;
  agent: string;
  client: string | null;
  nativeId: string | null;
  workspace: string | null;
  spec: object;
  supervisor: ProcessId | null;
  child: ProcessId | null;
};

type Wording = (step: JobStep, job: AuditedJob) => (JobStep & { subject?: string })[];

const WORDINGS: Record<string, Wording> = { hermes: hermesSteps, codex: codexSteps, opencode: openCodeSteps };

const OPENCODE_OUTCOMES: Record<string, string> = { queued: 'pending', timed_out: 'failed', unknown: 'unknown_exit' };

export type Transition = { actor: string; reason: string };

const NOT_SPAWNED: Transition = { actor: 'controller', reason: 'worker_spawn_failed' };

/** By the engine's reason. */
export const OPENCODE_TRANSITIONS: Record<string, Transition> = {
  cancellation_requested: { actor: 'worker', reason: 'cancel_requested' },
  runtime_limit_exceeded: { actor: 'worker', reason: 'runtime_deadline' },
  failed_to_spawn: NOT_SPAWNED,
  worker_not_ready: NOT_SPAWNED,
};

const START_FAILURES = ['failed_to_spawn', 'worker_not_ready', 'snapshot_failed'];

export function jobEvents(job: AuditedJob, step: JobStep): AuditEvent[] {
  const steps = WORDINGS[job.agent]?.(step, job) ?? [step];
  return steps.map((worded) => ({ component: job.agent, subject: job.id, client: job.client, ...worded }));
}

/** A run is known by Hermes's id, and `submit` is Hermes's acknowledgement. `job_id` links to the steps before that. */
function hermesSteps(step: JobStep, { id, nativeId }: AuditedJob): ReturnType<Wording> {
  if (nativeId !== null) return [{ ...step, subject: nativeId, details: { ...step.details, job_id: id } }];
  return [step.action === 'submit' ? { ...step, action: 'admit' } : step];
}

function codexSteps(step: JobStep, job: AuditedJob): JobStep[] {
  const fact = (key: string): string | null => digString(job.spec, key) ?? null;
  const mode = { mode: fact('mode') };
  const place = { workspace: job.workspace, policy_root: fact('policyRoot') };
  const adding = (details: JobStep['details']): JobStep => ({ ...step, details: { ...step.details, ...details } });
  switch (step.action) {
    case 'start': {
      const pids = { worker_pid: job.supervisor && pidOf(job.supervisor), child_pid: job.child && pidOf(job.child) };
      return [adding({ ...place, ...mode, model: fact('model'), reasoning_effort: fact('effort'), ...pids })];
    }
    case 'approve':
    case 'deny':
      return [adding(mode)];
    case 'cancel':
      return [{ ...adding(mode), action: 'cancel_pending', outcome: 'running' }];
    case 'finish':
      return [
        ...codexEnding(step, mode, place),
        step.outcome === 'unknown' ? { ...step, outcome: 'unknown_exit' } : step,
      ];
    default:
      return [step];
  }
}

/** Three kinds of ending have an event of their own, besides `finish`. */
function codexEnding({ outcome, details }: JobStep, mode: JobStep['details'], place: JobStep['details']): JobStep[] {
  if (outcome === 'cancelled' || outcome === 'timed_out') {
    const { by, via, caller } = details;
    return [{ action: 'cancel', outcome, details: { ...mode, by, via, caller } }];
  }
  if (outcome === 'expired') return [{ action: 'approval_expired', outcome, details: place }];
  const neverStarted = START_FAILURES.includes(String(details.transition_reason));
  return neverStarted ? [{ action: 'start_failed', outcome, details: {} }] : [];
}

function openCodeSteps(step: JobStep): JobStep[] {
  const refused = step.details.transition_reason === 'native_permission_request';
  const outcome = refused ? 'permission_required' : (OPENCODE_OUTCOMES[step.outcome] ?? step.outcome);
  const worded = OPENCODE_TRANSITIONS[String(step.details.transition_reason)];
  const details = {
    ...step.details,
    ...(worded && { transition_actor: worded.actor, transition_reason: worded.reason }),
  };
  return [{ ...step, outcome, details }];
}
