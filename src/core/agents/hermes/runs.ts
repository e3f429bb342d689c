import type { Bridge } from '../../base/bridge/bridge.js';
import { BridgeError } from '../../base/errors.js';
import { finishJob, reopenJob } from '../../jobs/lifecycle.js';
import { findJob, readJob } from '../../jobs/queries.js';
import { findNamedJob } from '../../jobs/short-ids.js';
import { lookAfter } from '../../jobs/supervisors.js';
import { awaitJob, waitUpTo } from '../../jobs/waiting.js';
import { connectHermes } from './connect.js';
import type { HermesJob } from './job.js';

/** The most that a new supervisor gets, on a busy machine, to start and store an outcome that Hermes has reported. */
const SETTLE_MS = 10_000;

/** By Hermes's id for the run, or by the id of its job, which is the one that the terminal prints. */
export async function readRun(bridge: Bridge, runId: string): Promise<HermesJob> {
  const job =
    findJob<HermesJob>(bridge, 'hermes', 'native_id', runId) ?? findNamedJob<HermesJob>(bridge, 'hermes', runId);
  if (job?.nativeId) return refreshRun(bridge, job);
  const message = job
    ? 'Hermes has acknowledged no run for that job.'
    : 'No run with that id was started through this bridge.';
  throw new BridgeError('not_found', message, 'hermes_recent_tasks lists the ids.');
}

/** The run as it stands. If its outcome is unknown, Hermes is asked again first. */
export async function refreshRun<Kind extends HermesJob>(bridge: Bridge, job: Kind): Promise<Kind> {
  return job.state === 'unknown' && job.nativeId ? recheck(bridge, job) : lookAfter(bridge, job);
}

export async function releaseSession(job: HermesJob): Promise<void> {
  if (job.outcome?.reason !== 'run_unknown') return;
  const { releaseRun } = await import('./status.js');
  await releaseRun(await connectHermes(job.spec.address), String(job.nativeId));
}

async function recheck<Kind extends HermesJob>(bridge: Bridge, job: Kind): Promise<Kind> {
  const [{ HermesError }, { endingOf, FORGOTTEN, fetchStatus }] = await Promise.all([
    import('./client.js'),
    import('./status.js'),
  ]);
  try {
    const ending = endingOf(await fetchStatus(await connectHermes(job.spec.address), job));
    if (ending?.state === 'unknown') return job;
    reopenJob(bridge, job);
    return await awaitJob(bridge, readJob<Kind>(bridge, job.id), waitUpTo(ending ? SETTLE_MS : 0));
  } catch (error) {
    if (!(error instanceof BridgeError)) throw error;
    const forgotten = error instanceof HermesError && error.fault === 404;
    if (forgotten && job.outcome?.reason !== FORGOTTEN.reason) finishJob(bridge, job, 'unknown', FORGOTTEN);
    return readJob(bridge, job.id);
  }
}
