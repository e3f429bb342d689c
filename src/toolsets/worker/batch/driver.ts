// A batch from start to end. Every step can be repeated, so a new supervisor simply begins at the top.
import { HermesError } from '../../../core/agents/hermes/client.js';
import { type Ending, failedWith, stoppedBy } from '../../../core/jobs/job.js';
import { markRunning } from '../../../core/jobs/lifecycle.js';
import { awaitTurn } from '../../../core/jobs/queue.js';
import type { Driver, Supervision } from '../../../core/jobs/supervision.js';
import type { Powers } from '../hermes/launch.js';
import { endPrivateHermes, withPrivateHermes } from '../hermes/private-hermes.js';
import { INSPECTION_TOOLSET, OFFERED_TOOLS } from '../inspect/names.js';
import type { BatchJob } from '../job.js';
import { Outages } from '../outages.js';
import { COMPLETED, runStoppable } from '../stoppable.js';
import { exportBatch } from './export.js';
import { Groups } from './groups.js';
import { pendingItems } from './items.js';
import { queryResults } from './results.js';
import { stageInputs } from './stage.js';

type Run = Supervision<BatchJob>;

const RESTRICTED: Powers = { toolsets: [INSPECTION_TOOLSET], exactTools: OFFERED_TOOLS, network: false, writes: [] };
const MAX_FRUITLESS_STARTS = 3;

export const driver: Driver<BatchJob> = {
  async drive(run) {
    const { runtime, job } = run;
    await endPrivateHermes(run);
    const cancelled = await awaitTurn(run, { limit: job.spec.concurrency });
    if (cancelled) return cancelled;
    if (job.state === 'queued' && !markRunning(runtime, job)) return stoppedBy('cancel', job);
    const ending = await runStoppable(run, async (stop) => {
      if (job.report.total === undefined) await stageInputs(run, stop);
      await answerPending(run, stop);
      return judge(run);
    });
    exportBatch(runtime, job.id);
    job.report.exported = true;
    return ending;
  },
};

/** Answers the pending items, restarting Hermes if it dies. Its tools only read, so resending a group is safe. */
async function answerPending(run: Run, stop: AbortSignal): Promise<void> {
  const { runtime, job } = run;
  for (let fruitless = 0; pendingItems(runtime, job, 0).length > 0; ) {
    const before = job.report.processed;
    // A batch with no answers yet does not wait here: it has nothing to lose, and the address may simply be wrong.
    if (before) await new Outages(run).awaitServer(stop);
    try {
      await withPrivateHermes(run, RESTRICTED, stop, (ask, outages) => new Groups(run, ask, outages, stop).answerAll());
    } catch (error) {
      fruitless = job.report.processed === before ? fruitless + 1 : 0;
      if (!(error instanceof HermesError) || stop.aborted || fruitless === MAX_FRUITLESS_STARTS) throw error;
    }
  }
}

function judge({ runtime, job }: Run): Ending {
  if (job.report.processed) return COMPLETED;
  const [first] = queryResults(runtime, { job_id: job.id }, { offset: 0, limit: 1 }).results;
  return first
    ? failedWith('all_items_failed', `Every record failed. The first: ${first.error}`)
    : failedWith('no_records', 'The inputs hold no records.');
}
