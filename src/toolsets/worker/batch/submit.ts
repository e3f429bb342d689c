import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { BridgeError } from '../../../core/base/errors.js';
import { countInSlot } from '../../../core/jobs/admission.js';
import { mintId } from '../../../core/jobs/job.js';
import type { Intake, Plan } from '../../../core/jobs/submit.js';
import type { BatchJob, BatchSpec } from '../job.js';
import { checkInstructions, oldFingerprints, type Request } from '../request.js';
import { type ServerChoice, workerSpec } from '../settings.js';
import { resolveTask, type TaskChoice } from '../tasks.js';
import { checkInput, inputScope, ownersReach } from './inputs.js';
import { compileSchema } from './schema.js';

/** Only the owner's command line sets `owner`. Its inputs are absolute, and need not lie in the readable roots. */
type BatchRequest = Request & { task: TaskChoice; inputs: string[]; owner?: { server: ServerChoice } };

type Limit = 'concurrency' | 'groupSize' | 'maxRecords' | 'callTimeoutSeconds';

const MAX_INSTRUCTION_CHARS = 8000;
const MAX_INPUTS = 200;
const SLOT = 'worker';

export const batchIntake: Intake<BatchRequest, BatchJob> = { agent: 'worker', plan, oldFingerprints };

async function plan(bridge: Bridge, request: BatchRequest): Promise<Plan<BatchJob>> {
  const { instructions, maxSteps, owner } = request;
  checkInstructions(instructions, MAX_INSTRUCTION_CHARS);
  const { worker } = bridge.config;
  const common = workerSpec(bridge, maxSteps, owner?.server);
  const task = resolveTask(worker, request.task);
  compileSchema(task.schemaName, task.schema);
  if (request.inputs.length === 0 || request.inputs.length > MAX_INPUTS) {
    const message = `A batch takes 1 to ${MAX_INPUTS} input paths, and this one has ${request.inputs.length}.`;
    throw new BridgeError('limit_exceeded', message, 'For many files, name their folder.');
  }
  const reach = owner ? ownersReach(common.scope, request.inputs) : { scope: common.scope };
  const inputs = new Set<string>();
  for (const path of request.inputs) inputs.add(await checkInput(inputScope(reach), path));
  const work = { ...common, ...reach, task, inputs: [...inputs], ownServer: isChosen(owner?.server) };
  return batchPlan(bridge, instructions, work);
}

export function isChosen(server: ServerChoice | undefined): true | undefined {
  return server?.url || server?.model ? true : undefined;
}

/** A new batch of `work`, under today's limits. */
export function batchPlan(bridge: Bridge, instructions: string, work: Omit<BatchSpec, Limit>): Plan<BatchJob> {
  const { worker } = bridge.config;
  const { task } = work;
  return {
    id: mintId('local_', 32),
    prompt: instructions,
    slot: SLOT,
    maxRuntimeSeconds: worker.max_runtime_seconds,
    spec: {
      ...work,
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
