// A job's steps in the words of hermes-mcp-bridge's audit log, so that whatever reads that log can read this one.
import type { AuditedJob, JobPids, JobStep } from '../../base/bridge/agent-facts.js';
import { digString } from '../../base/text/json.js';

const START_FAILURES = ['failed_to_spawn', 'worker_not_ready', 'snapshot_failed'];

export function codexAuditWords(step: JobStep, job: AuditedJob, { supervisor, child }: JobPids): JobStep[] {
  const fact = (key: string): string | null => digString(job.spec, key) ?? null;
  const mode = { mode: fact('mode') };
  const place = { workspace: job.workspace, policy_root: fact('policyRoot') };
  const adding = (details: JobStep['details']): JobStep => ({ ...step, details: { ...step.details, ...details } });
  switch (step.action) {
    case 'start': {
      const pids = { worker_pid: supervisor, child_pid: child };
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
