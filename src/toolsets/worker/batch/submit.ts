import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { BridgeError } from '../../../core/base/errors.js';
import { type Admitted, admit, countInSlot, findReplay } from '../../../core/jobs/admission.js';
import { mintId } from '../../../core/jobs/job.js';
import type { BatchJob } from '../job.js';
import { checkRequest, type Request } from '../request.js';
import { workerSpec } from '../settings.js';
import { resolveTask, type TaskChoice } from '../tasks.js';
import { checkInput } from './inputs.js';
import { compileSchema } from './schema.js';

export type BatchRequest = Request & { task: TaskChoice; inputs: string[] };

const MAX_INSTRUCTION_CHARS = 8000;
const MAX_INPUTS = 200;
const SLOT = 'worker';

/** Refuses all that can be known to be wrong, before anything is stored. */
export async function submitBatch(bridge: Bridge, request: BatchRequest): Promise<Admitted<BatchJob>> {
  const { caller, requestId, instructions, maxSteps } = request;
  const fingerprint = checkRequest(request, MAX_INSTRUCTION_CHARS);
  const replay = findReplay<BatchJob>(bridge, 'worker', requestId, [fingerprint]);
  if (replay) return { job: replay, replayed: true };

  const { worker } = bridge.config;
  const common = workerSpec(bridge, maxSteps);
  const task = resolveTask(worker, request.task);
  compileSchema(task.schemaName, task.schema);
  if (request.inputs.length === 0 || request.inputs.length > MAX_INPUTS) {
    const message = `A batch takes 1 to ${MAX_INPUTS} input paths, and this one has ${request.inputs.length}.`;
    throw new BridgeError('limit_exceeded', message, 'For many files, name their folder.');
  }
  const inputs = new Set<string>();
  for (const path of request.inputs) inputs.add(await checkInput(common.scope, path));

  return admit<BatchJob>(bridge, {
    id: mintId('local_', 32),
    agent: 'worker',
    caller,
    prompt: instructions,
    requestId,
    fingerprint,
    slot: SLOT,
    maxRuntimeSeconds: worker.max_runtime_seconds,
    spec: {
      ...common,
      task,
      inputs: [...inputs],
      concurrency: worker.concurrency,
      groupSize: worker.group_size,
      maxRecords: worker.max_records,
      callTimeoutSeconds: worker.call_timeout_seconds,
    },
    checkRoom: () => checkRoom(bridge),
    auditDetails: { task_type: task.type, profile: task.profile, output_schema: task.schemaName },
  });
}

function checkRoom(bridge: Bridge): void {
  const { concurrency, max_queued } = bridge.config.worker;
  if (countInSlot(bridge, SLOT, ['queued', 'running']) < concurrency + max_queued) return;
  throw new BridgeError('busy', `The queue is full (${max_queued} batches).`, 'Wait for one to end, or cancel some.');
}
