import { setImmediate } from 'node:timers/promises';
import { BridgeError } from '../../../core/base/errors.js';
import type { Supervision } from '../../../core/jobs/supervision.js';
import { type BatchJob, requireResults } from '../job.js';
import type { InputItem } from './input-item.js';
import { readInput } from './inputs.js';
import { addItem, copyItems, countItems, deleteItems } from './items.js';

const ITEMS_PER_WRITE = 500;

/** Puts the batch's items into the database. From then on it no longer depends on files that may change. */
export async function stageInputs(run: Supervision<BatchJob>, stop: AbortSignal): Promise<void> {
  const { runtime, job } = run;
  // A lost supervisor may have stored some of the items already.
  deleteItems(runtime, job.id);
  try {
    await (job.spec.resumes ? takeOver(run, job.spec.resumes, stop) : readInputs(run, stop));
  } catch (error) {
    deleteItems(runtime, job.id);
    throw error;
  }
  Object.assign(job.report, countItems(runtime, job.id));
  run.announce();
}

async function readInputs({ runtime, job }: Supervision<BatchJob>, stop: AbortSignal): Promise<void> {
  let total = 0;
  const unwritten: InputItem[] = [];
  const write = (): void =>
    runtime.db.transaction(() => {
      for (const item of unwritten.splice(0)) addItem(runtime, job, item);
    });
  const take = (item: InputItem): void => {
    stop.throwIfAborted();
    if (++total > job.spec.maxRecords) throw tooMany(job.spec.maxRecords);
    if (unwritten.push(item) === ITEMS_PER_WRITE) write();
  };
  for (const path of job.spec.inputs) await readInput(job.spec, path, stop, take);
  write();
}

/** Copies in pieces, so that other processes get to write to the database in between. */
async function takeOver({ runtime, job }: Supervision<BatchJob>, earlierId: string, stop: AbortSignal): Promise<void> {
  const earlier = requireResults(runtime, earlierId);
  for (let afterId: number | undefined = 0; afterId !== undefined; await setImmediate(undefined, { signal: stop })) {
    afterId = copyItems(runtime, job, earlier, afterId, ITEMS_PER_WRITE);
  }
  // It may have been pruned meanwhile.
  requireResults(runtime, earlierId);
}

function tooMany(limit: number): BridgeError {
  const action = 'Split them into several batches, or have the owner raise worker.max_records.';
  return new BridgeError('limit_exceeded', `The inputs hold more than ${limit} records.`, action);
}
