import { type Reading, readLog, type Step, stderrSteps, stepReader } from '../../core/agents/steps.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import type { Job } from '../../core/jobs/job.js';
import { loadOwnerSide } from '../../toolsets/agents.js';

/** The steps of a job of any agent. */
export async function* readTranscript(bridge: Bridge, job: Job, reading: Reading = {}): AsyncGenerator<Step> {
  const stepsIn = stepReader(await loadOwnerSide(job));
  for await (const line of readLog(bridge, job, reading)) yield* stepsIn(line);
  yield* stderrSteps(bridge, job);
}
