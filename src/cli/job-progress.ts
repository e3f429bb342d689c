// Follows a job that the owner started in this terminal.
import { formatStep, type Step } from '../core/agents/steps.js';
import type { Bridge } from '../core/base/bridge/bridge.js';
import type { Job } from '../core/jobs/job.js';
import { requestStop } from '../core/jobs/lifecycle.js';
import { readJob } from '../core/jobs/queries.js';
import { awaitJob, waitUpTo } from '../core/jobs/waiting.js';
import { readTranscript } from '../owner/jobs/transcript.js';
import { printNotice } from './output.js';

export const INTERRUPTED_EXIT_CODE = 130;

const SLOW_START_MS = 3000;

/**
 * Starts a job and prints its steps until it has ended. Ctrl-C cancels it, and a second one leaves without waiting for
 * that. Any other end of this process, such as a closed terminal, lets the job go on.
 */
export async function startAndFollow<Kind extends Job>(
  bridge: Bridge,
  start: () => Promise<Kind>,
): Promise<{ job: Kind; interrupted: boolean }> {
  let job: Kind | undefined;
  let interrupted = false;
  const cancel = (): void => void (job && requestStop(bridge, job, 'cancel', { by: 'owner', via: 'cli' }));
  const onInterrupt = (): void => {
    if (interrupted) process.exit(INTERRUPTED_EXIT_CODE);
    interrupted = true;
    cancel();
    printNotice('\nCancelling. Press Ctrl-C again to leave without waiting.');
  };
  // Listening begins first, so that no Ctrl-C can fall between storing the job and being able to cancel it.
  process.on('SIGINT', onInterrupt);
  try {
    job = await start();
    if (interrupted) cancel();
    await printProgress(bridge, job);
    return { job: readJob<Kind>(bridge, job.id), interrupted };
  } finally {
    process.off('SIGINT', onInterrupt);
  }
}

async function printProgress(bridge: Bridge, job: Job): Promise<void> {
  const { state } = await awaitJob(bridge, job, waitUpTo(SLOW_START_MS), (latest) => latest.state !== 'queued');
  if (state === 'queued') printNotice('Waiting for its copy, or for other jobs to end.');
  // The last message is the answer, which is a result. So a message is printed only once another step follows it.
  let message: Step | undefined;
  for await (const step of readTranscript(bridge, job, { follow: true })) {
    if (step.kind === 'output' || step.kind === 'note') continue;
    if (message) printNotice(formatStep(message));
    message = step.kind === 'message' ? step : undefined;
    if (!message) printNotice(formatStep(step));
  }
}
