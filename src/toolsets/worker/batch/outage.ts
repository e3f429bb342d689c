import { setTimeout as sleep } from 'node:timers/promises';
import { BridgeError } from '../../../core/base/errors.js';
import type { Supervision } from '../../../core/jobs/supervision.js';
import type { BatchJob } from '../job.js';
import { listModels, type ModelServer } from '../model-server.js';

const LOOK_AGAIN_MS = 2000;

/**
 * Waits while the model server is down, as after a reboot, and returns whether it had to. A batch with no answers yet
 * does not wait: it has nothing to lose, and the server's address may simply be wrong.
 */
export async function waitOutOutage(run: Supervision<BatchJob>, stop: AbortSignal): Promise<boolean> {
  const { report, spec } = run.job;
  let waited = false;
  while (report.processed && (await isDown(spec.server))) {
    waited = report.modelDown = true;
    run.save();
    await sleep(LOOK_AGAIN_MS, undefined, { signal: stop });
  }
  report.modelDown = false;
  run.save();
  return waited;
}

function isDown(server: ModelServer): Promise<boolean> {
  return listModels(server).then(
    () => false,
    (error) => error instanceof BridgeError && error.code === 'unavailable',
  );
}
