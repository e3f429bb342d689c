import type { AuditEvent } from '../base/audit/log.js';
import { agentFacts, type JobStep } from '../base/bridge/agent-facts.js';
import type { Runtime } from '../base/bridge/runtime.js';
import { pidOf } from '../os/identity.js';
import type { Job } from './job.js';

export function auditJob(
  runtime: Runtime,
  job: Job,
  action: string,
  outcome: string,
  details: AuditEvent['details'] = {},
): void {
  for (const event of jobEvents(job, { action, outcome, details })) runtime.audit.record(event);
}

/** One step of a job, in its agent's words. */
export function jobEvents(job: Job, step: JobStep): AuditEvent[] {
  const pids = {
    supervisor: job.supervisor ? pidOf(job.supervisor) : null,
    child: job.child ? pidOf(job.child) : null,
  };
  const steps = agentFacts()[job.agent]?.auditWords?.(step, job, pids) ?? [step];
  return steps.map((worded) => ({ component: job.agent, subject: job.id, client: job.client, ...worded }));
}
