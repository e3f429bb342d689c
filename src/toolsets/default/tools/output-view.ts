// The `view` argument of the result tools of agents that run as child processes.
import * as z from 'zod';
import { isDraftJob } from '../../../core/agents/drafts/job.js';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import type { ChildJob } from '../../../core/jobs/child/agent.js';
import { isLive } from '../../../core/jobs/job.js';
import { requireChanges } from '../../../core/jobs/job-changes.js';
import { type Page, readPage } from '../../../core/jobs/texts.js';

const VIEWS = ['raw', 'answer', 'diff'] as const;

export const view = z
  .enum(VIEWS, { error: `must be one of ${VIEWS.join(', ')}` })
  .default('raw')
  .describe(
    "What to page: raw (the agent's event log), answer (its final message) or diff (the patch of the files that it changed, once it has ended).",
  );

export type PageRequest = { view: (typeof VIEWS)[number]; offset: number; max_chars: number };

/** `capped` says that the text was longer than the bridge keeps. */
export function readView(
  bridge: Bridge,
  job: ChildJob,
  { view, offset, max_chars }: PageRequest,
): Page & { capped: boolean } {
  if (view === 'diff') {
    // Like the other views, the diff is empty, not an error, before it exists and after it is pruned.
    const isEmpty = isLive(job) || job.outcome?.pruned || (isDraftJob(job) && job.started === null);
    if (isEmpty) return { text: '', totalChars: 0, nextOffset: null, capped: false };
    const { patch_truncated: capped } = requireChanges(bridge, job);
    return { ...readPage(bridge, job.id, view, offset, max_chars), capped };
  }
  const capped = view === 'raw' ? job.report.outputTruncated : job.report.answerTruncated;
  return { ...readPage(bridge, job.id, view === 'raw' ? 'log' : view, offset, max_chars), capped: capped ?? false };
}
