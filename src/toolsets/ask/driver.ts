import { awaitTurn } from '../../core/jobs/queue.js';
import type { Driver } from '../../core/jobs/supervision.js';
import { type AskJob, isCommandAsk } from './job.js';

export const driver: Driver<AskJob> = {
  async drive(run) {
    // A command that a lost supervisor launched may still run, so skip the queue, where a cancel would not stop it.
    const launched = isCommandAsk(run.job) && run.job.report.launched;
    const cancelled = launched ? undefined : await awaitTurn(run, { limit: run.job.spec.concurrency });
    if (cancelled) return cancelled;
    const backend: { driver: Driver } = await (isCommandAsk(run.job)
      ? import('./command.js')
      : import('../../core/agents/hermes/driver.js'));
    return backend.driver.drive(run);
  },
};
