import { isDraftJob } from '../../core/agents/drafts/job.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { clip } from '../../core/base/text/code-points.js';
import type { Job } from '../../core/jobs/job.js';
import { readPage } from '../../core/jobs/texts.js';

const TITLE_CHARS = 100;

/** The title that the client gave, or else the start of the prompt. A pruned job has none. */
export function titleOf(bridge: Bridge, job: Job): string {
  const given = isDraftJob(job) ? job.spec.title : null;
  const text = given ?? readPage(bridge, job.id, 'prompt', 0, 4 * TITLE_CHARS).text;
  return clip(text.trim().replace(/\s*\n.*/s, ''), TITLE_CHARS);
}
