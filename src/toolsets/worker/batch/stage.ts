import { BridgeError } from '../../../core/base/errors.js';
import type { Supervision } from '../../../core/jobs/supervision.js';
import type { BatchJob } from '../job.js';
import type { InputItem } from './input-item.js';
import { readInput } from './inputs.js';
import { addItem, deleteItems } from './items.js';

const ITEMS_PER_WRITE = 500;

/** Streams the inputs into the database. From then on the batch no longer depends on files that may change. */
export async function stageInputs(run: Supervision<BatchJob>, stop: AbortSignal): Promise<void> {
  const { runtime, job } = run;
  const counts = { total: 0, processed: 0, failed: 0 };
  const unwritten: InputItem[] = [];
  const write = (): void =>
    runtime.db.transaction(() => {
      for (const item of unwritten.splice(0)) addItem(runtime, job, item);
    });
  const take = (item: InputItem): void => {
    stop.throwIfAborted();
    if (++counts.total > job.spec.maxRecords) throw tooMany(job.spec.maxRecords);
    if (item.error) counts.failed++;
    if (unwritten.push(item) === ITEMS_PER_WRITE) write();
  };

  // A lost supervisor may have stored some of the items already.
  deleteItems(runtime, job.id);
  try {
    for (const path of job.spec.inputs) await readInput(job.spec, path, stop, take);
    write();
  } catch (error) {
    deleteItems(runtime, job.id);
    throw error;
  }
  Object.assign(job.report, counts);
  run.announce();
}

function tooMany(limit: number): BridgeError {
  const action = 'Split them into several batches, or have the owner raise worker.max_records.';
  return new BridgeError('limit_exceeded', `The inputs hold more than ${limit} records.`, action);
}
