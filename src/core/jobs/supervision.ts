import type { Runtime } from '../base/bridge/runtime.js';
import { now } from '../base/clock.js';
import { toBridgeError } from '../base/errors.js';
import { isAlive } from '../os/identity.js';
import { Listener, ringBell } from './bell.js';
import { crashNote, printStack } from './crash-log.js';
import { deadlineOf, type Ending, type Job, type StopCause, stoppedBy } from './job.js';
import type { TrackedJob } from './job-changes.js';
import { endAgent } from './launch.js';
import { finishJob, requestStop, saveProgress } from './lifecycle.js';
import { readJob } from './queries.js';
import { awaitApprovedTurn } from './queue.js';
import { MAX_FRUITLESS_SUPERVISORS } from './supervisors.js';
import { removeWorkFiles } from './work-files.js';

/** What differs between agents while a job runs. */
export type Driver<Kind extends Job = Job> = {
  /** Gets a queued job, or a running one that lost its supervisor. */
  drive(run: Supervision<Kind>): Promise<Ending>;
  /** Removes what a lost supervisor had prepared for a job that now ends without having started. */
  tidyUp?(run: Supervision<Kind>): Promise<void>;
};

/** What a driver uses to read and update its job. Only the supervisor writes a job's report, session and native id. */
export class Supervision<Kind extends Job = Job> {
  readonly listener: Listener;

  constructor(
    readonly runtime: Runtime,
    readonly job: Kind,
  ) {
    this.listener = new Listener(runtime.home);
  }

  /** Rereads the fields that other processes may have changed. */
  refresh(): void {
    const { state, stop, started, clock, child, spec, maxRuntimeSeconds } = readJob(this.runtime, this.job.id);
    Object.assign(this.job, { state, stop, started, clock, child, spec, maxRuntimeSeconds });
  }

  /** Why the job must stop now, if it must. */
  stopCause(): StopCause | null {
    if (!this.job.stop && now() >= deadlineOf(this.job))
      requestStop(this.runtime, this.job, 'deadline', { by: 'watchdog' });
    this.refresh();
    return this.job.stop;
  }

  save(): void {
    saveProgress(this.runtime, this.job);
  }

  /** Saves, and wakes those who wait on the job. */
  announce(): void {
    this.save();
    ringBell(this.runtime.home);
  }
}

/** The whole life of a supervisor: wait for room if need be, drive the agent, store the outcome. */
export async function supervise(runtime: Runtime, job: Job, driver: Driver): Promise<void> {
  const run = new Supervision(runtime, job);
  await endStrays(job);
  const ending = job.state === 'queued' && job.stop ? stoppedBy(job.stop, job) : await work(run, driver);
  removeWorkFiles(runtime.home, job.id);
  run.refresh();
  if (job.state === 'queued' && job.supervisions > 1) await driver.tidyUp?.(run);
  // The report and the outcome share one transaction, which spares a waiting caller a second write to disk.
  finishJob(runtime, job, job.state, ending, { first: () => run.save() });
}

/** An earlier supervisor may have died after it started the agent and before it stored the agent's process id. */
async function endStrays({ id, spec, state, supervisions, child }: Job): Promise<void> {
  const tookOver = state === 'running' || supervisions > 1;
  if (tookOver && !child) await endAgent({ id, spec }, null, 'SIGKILL');
}

async function work(run: Supervision<TrackedJob>, driver: Driver): Promise<Ending> {
  const refusal = await awaitApprovedTurn(run);
  if (refusal) return refusal;
  const protection = run.job.spec.recordChanges;
  if (!protection) return drive(run, driver);
  const { driveTracked } = await import('./track-changes.js');
  return driveTracked(run, protection, () => drive(run, driver));
}

async function drive(run: Supervision, driver: Driver): Promise<Ending> {
  try {
    return await driver.drive(run);
  } catch (cause) {
    run.refresh();
    const neverRan = run.job.state === 'queued';
    // The agent has started and may be doing fine, so the job does not fail. This supervisor exits, and another takes over.
    if (!neverRan && !isHopeless(run)) throw cause;
    const { code, message, action } = toBridgeError(cause);
    if (!neverRan || code === 'internal') printStack(cause);
    const note = crashNote(run.runtime.home, run.job.id);
    if (neverRan) {
      const why = code === 'internal' ? message + note : `${message} ${action}`;
      return { state: 'failed', actor: 'worker', reason: 'failed_to_spawn', cause: why, neverRan };
    }
    const why = `Its supervisor kept failing, so nobody saw how it ended. ${message}${note}`;
    return { state: 'unknown', actor: 'worker', reason: 'worker_failure', cause: why };
  }
}

/** Whether to stop replacing supervisors: many have failed, and the agent is gone or should have been stopped. */
function isHopeless(run: Supervision): boolean {
  const { supervisions, child } = run.job;
  if (supervisions < MAX_FRUITLESS_SUPERVISORS) return false;
  return child ? !isAlive(child) : run.stopCause() !== null;
}
