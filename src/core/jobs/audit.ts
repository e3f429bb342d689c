import type { AuditEvent } from '../base/audit/log.js';
import type { Runtime } from '../base/bridge/runtime.js';
import { jobEvents } from './audit-events.js';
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
