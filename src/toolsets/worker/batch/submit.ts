import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { BridgeError } from '../../../core/base/errors.js';
import { countInSlot } from '../../../core/jobs/admission.js';
import { mintId } from '../../../core/jobs/job.js';
import type { Intake, Plan } from '../../../core/jobs/submit.js';
import type { BatchJob } from '../job.js';
import { checkInstructions, oldFingerprints, type Request } from '../request.js';
import { workerSpec } from '../settings.js';
import { resolveTask, type TaskChoice } from '../tasks.js';
import { checkInput } from './inputs.js';
import { compileSchema } from './schema.js';

type BatchRequest = Request & { task: TaskChoice; inputs: string[] };

const MAX_INSTRUCTION_CHARS = 8000;
const MAX_INPUTS = 200;
const SLOT = 'worker';

export const batchIntake: Intake<BatchRequest, BatchJob> = { agent: 'worker', plan, oldFingerprints };

async function plan(bridge: Bridge, request: BatchRequest): Promise<Plan<BatchJob>> {
  const { instructions, maxSteps } = request;
  checkInstructions(instructions, MAX_INSTRUCTION_CHARS);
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

  return {
    id: mintId('local_', 32),
    prompt: instructions,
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
  };
}

function checkRoom(bridge: Bridge): void {
  const { concurrency, max_queued } = bridge.config.worker;
  if (countInSlot(bridge, SLOT) < concurrency + max_queued) return;
  throw new BridgeError('busy', `The queue is full (${max_queued} batches).`, 'Wait for one to end, or cancel some.');
}
