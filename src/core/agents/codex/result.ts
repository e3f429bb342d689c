import type { Runtime } from '../../base/bridge/runtime.js';
import { BridgeError } from '../../base/errors.js';
import type { Job, Warning } from '../../jobs/job.js';
import { lastStartedJob } from '../../jobs/queries.js';
import { findNamedJob } from '../../jobs/short-ids.js';
import type { CodexJob, CodexReport, Usage } from './job.js';

/** A caller who leaves out `mode` expects to go on writing, and would take "completed" to mean that files changed. */
const READ_ONLY_FOLLOW_UP: Warning = {
  code: 'follow_up_read_only',
  message:
    'This follow-up is read-only, though the job that it continues could write. To change files, send it with mode "workspace-write".',
};

const BROKEN_SANDBOX: Warning = {
  code: 'sandbox_unavailable',
  message: "Codex's sandbox did not start, so its commands did not run. The owner should run `bridge codex-doctor`.",
};

export function readCodexJob(runtime: Runtime, id: string): CodexJob {
  const job = findNamedJob<CodexJob>(runtime, 'codex', id);
  if (job) return job;
  throw new BridgeError('not_found', 'There is no Codex job with that id.', 'codex_recent_tasks lists the ids.');
}

/** The tokens of this job alone: the thread's totals, less those at the end of the turn before. */
export function codexUsage(runtime: Runtime, job: Job<object, CodexReport>, isFollowUp: boolean): Usage | null {
  const { agent, sessionId, started, report } = job;
  const total = report.threadUsage;
  if (!total || !isFollowUp) return total ?? null;
  const earlier = { agent, sessionId, state: 'completed', startedBefore: started } as const;
  const spent = lastStartedJob<CodexJob>(runtime, earlier)?.report.threadUsage ?? {};
  return Object.fromEntries(Object.entries(total).map(([key, count]) => [key, Math.max(0, count - (spent[key] ?? 0))]));
}

export function codexWarnings({ spec, report }: CodexJob): Warning[] {
  return [...(spec.lostWriting ? [READ_ONLY_FOLLOW_UP] : []), ...(report.sandboxBroken ? [BROKEN_SANDBOX] : [])];
}
