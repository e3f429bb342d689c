import type { Warning } from '../../jobs/job.js';
import { findNamedJob } from '../../jobs/short-ids.js';
import type { Runtime } from '../../runtime.js';
import type { CodexJob } from './job.js';

/** A caller who leaves out `mode` expects to go on writing, and would take "completed" to mean that files changed. */
export function followUpWarnings(runtime: Runtime, { spec }: CodexJob): Warning[] {
  if (spec.mode !== 'read-only' || !spec.resumesJob) return [];
  if (findNamedJob<CodexJob>(runtime, 'codex', spec.resumesJob)?.spec.mode !== 'workspace-write') return [];
  const message =
    'This follow-up is read-only, though the job that it continues could write. To change files, send it with mode "workspace-write".';
  return [{ code: 'follow_up_read_only', message }];
}
