// A job's steps in the words of hermes-mcp-bridge's audit log, so that whatever reads that log can read this one.
import type { JobStep } from '../../base/bridge/agent-facts.js';
import { PERMISSION_REASON } from './job.js';

const OPENCODE_OUTCOMES: Record<string, string> = { queued: 'pending', timed_out: 'failed', unknown: 'unknown_exit' };

export type Transition = { actor: string; reason: string };

const NOT_SPAWNED: Transition = { actor: 'controller', reason: 'worker_spawn_failed' };

/** The actor and reason to show, by the reason that the job engine stores. */
export const OPENCODE_TRANSITIONS: Record<string, Transition> = {
  cancellation_requested: { actor: 'worker', reason: 'cancel_requested' },
  runtime_limit_exceeded: { actor: 'worker', reason: 'runtime_deadline' },
  failed_to_spawn: NOT_SPAWNED,
  worker_not_ready: NOT_SPAWNED,
};

export function openCodeAuditWords(step: JobStep): JobStep[] {
  const refused = step.details.transition_reason === PERMISSION_REASON;
  const outcome = refused ? 'permission_required' : (OPENCODE_OUTCOMES[step.outcome] ?? step.outcome);
  const worded = OPENCODE_TRANSITIONS[String(step.details.transition_reason)];
  const details = {
    ...step.details,
    ...(worded && { transition_actor: worded.actor, transition_reason: worded.reason }),
  };
  return [{ ...step, outcome, details }];
}
