import { HermesError } from '../../core/agents/hermes/client.js';
import { toBridgeError } from '../../core/base/errors.js';
import { type Ending, failedWith, stoppedBy } from '../../core/jobs/job.js';
import type { Supervision } from '../../core/jobs/supervision.js';

export const COMPLETED: Ending = { state: 'completed', actor: 'worker', reason: 'finished' };

const LOOK_AGAIN_MS = 500;

/** Runs `work` with a signal that fires on a cancel or at the deadline. Whatever it throws becomes an ending. */
export async function runStoppable(run: Supervision, work: (stop: AbortSignal) => Promise<Ending>): Promise<Ending> {
  const stopping = new AbortController();
  let working = true;
  const watch = async (): Promise<void> => {
    while (working && !run.stopCause()) await run.listener.pause(LOOK_AGAIN_MS);
    stopping.abort();
  };
  const watching = watch();
  try {
    return await work(stopping.signal);
  } catch (cause) {
    if (run.job.stop) return stoppedBy(run.job.stop, run.job);
    // Drop the error's advice, which is about the owner's Hermes daemon and not this job's.
    if (cause instanceof HermesError) return failedWith(cause.code, `The job's own Hermes failed. ${cause.message}`);
    const { code, message, action } = toBridgeError(cause);
    return failedWith(code, `${message} ${action}`);
  } finally {
    working = false;
    run.listener.wake();
    await watching;
  }
}
