import type { Bridge } from '../../base/bridge/bridge.js';
import { clip } from '../../base/text/code-points.js';
import type { Job } from '../../jobs/job.js';
import { readPage } from '../../jobs/texts.js';
import { isDraftJob } from './job.js';

const TITLE_CHARS = 100;

/** The title that the client gave, or else the start of the prompt. A pruned job has none. */
export function titleOf(bridge: Bridge, job: Job): string {
  const given = isDraftJob(job) ? job.spec.title : null;
  const text = given ?? readPage(bridge, job.id, 'prompt', 0, 4 * TITLE_CHARS).text;
  return clip(text.trim().replace(/\s*\n.*/s, ''), TITLE_CHARS);
}
