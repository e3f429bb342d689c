// The Codex tools take two kinds of job: those that Codex runs in place, and its drafts.
import type { CodexJob } from '../../core/agents/codex/job.js';
import { readCodexJob } from '../../core/agents/codex/result.js';
import { DRAFT, DRAFT_ID_PREFIX, type DraftJob } from '../../core/agents/drafts/job.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { newestJobs, recentJobs } from '../../core/jobs/queries.js';
import { findNamedJob } from '../../core/jobs/short-ids.js';

export type CodexTask = CodexJob | DraftJob;

export function isCodexDraft(job: DraftJob | undefined): job is DraftJob {
  return job?.spec.agent === 'codex' && job.spec.mode === 'draft';
}

export function readCodexTask(bridge: Bridge, id: string): CodexTask {
  // Clients poll with this, and a search for a draft that is not there costs more than finding the job.
  const draft = id.startsWith(DRAFT_ID_PREFIX) ? findNamedJob<DraftJob>(bridge, DRAFT, id) : undefined;
  return isCodexDraft(draft) ? draft : readCodexJob(bridge, id);
}

export function recentCodexTasks(bridge: Bridge, limit: number): CodexTask[] {
  const drafts = newestJobs<DraftJob>(
    bridge,
    { agent: DRAFT, draftBy: 'codex', client: bridge.client ?? undefined },
    limit,
  );
  return [...recentJobs<CodexJob>(bridge, 'codex', limit), ...drafts]
    .sort((a, b) => b.created - a.created)
    .slice(0, limit);
}
