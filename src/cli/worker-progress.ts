import type { Bridge } from '../core/base/bridge/bridge.js';
import { formatDuration } from '../core/base/text/units.js';
import { isLive } from '../core/jobs/job.js';
import { awaitJob, waitUpTo } from '../core/jobs/waiting.js';
import type { BatchJob } from '../toolsets/worker/job.js';
import { statusView } from '../toolsets/worker/tools/views.js';
import { printNotice } from './output.js';

const BAR_CELLS = 24;
const REDRAW_MS = 250;
const LOG_EVERY_MS = 30_000;
const CLEAR_LINE = '\r\u001b[K';

/** Waits until the batch ends. Progress is a redrawn bar on a terminal, and an occasional line otherwise. */
export async function followBatch(bridge: Bridge, started: BatchJob): Promise<BatchJob> {
  const { stderr } = process;
  let job = started;
  while (isLive(job)) {
    job = await awaitJob(bridge, job, waitUpTo(stderr.isTTY ? REDRAW_MS : LOG_EVERY_MS));
    const line = formatProgress(bridge, job);
    // A line that wraps could not be redrawn.
    if (stderr.isTTY) stderr.write(CLEAR_LINE + line.slice(0, (stderr.columns || 80) - 1));
    else printNotice(line);
  }
  if (stderr.isTTY) stderr.write('\n');
  return job;
}

function formatProgress(bridge: Bridge, job: BatchJob): string {
  const { status, progress, total, processed, failed_items, estimated_seconds_left } = statusView(bridge, job);
  if (total === null) return status === 'running' ? 'reading the inputs' : status;
  const bar = '█'.repeat(Math.floor(progress * BAR_CELLS)).padEnd(BAR_CELLS, '░');
  const failed = failed_items > 0 ? `, ${failed_items} failed` : '';
  const left = estimated_seconds_left ? `, about ${formatDuration(estimated_seconds_left)} left` : '';
  const held = isLive(job) && job.report.modelDown ? ', waiting for the model server' : '';
  return `${bar} ${processed + failed_items}/${total}${failed}${left}${held}`;
}
