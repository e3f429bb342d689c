// Starting supervisors, and replacing lost ones. Every process that looks at a job does this.
import { join } from 'node:path';
import { now } from '../clock.js';
import { INSTALL_ROOT } from '../installation.js';
import { inheritedEnvironment } from '../policy/environment.js';
import { identify, isAlive, secondsSinceStart } from '../process/identity.js';
import { startProgram } from '../process/start.js';
import type { Runtime } from '../runtime.js';
import { latestApproval } from './approvals.js';
import { isLive, type Job } from './job.js';
import { finishJob } from './lifecycle.js';
import { liveJobs, readJob } from './records.js';

/** Carries the runtime settings. Not argv, which every user of the machine can read. */
export const SETTINGS_VARIABLE = 'BRIDGE_SUPERVISOR_SETTINGS';

export const MAX_FRUITLESS_SUPERVISORS = 8;
const PROMPT_SUPERVISORS = 4;
const MAX_RESTART_PAUSE_SECONDS = 10;

/** A small young generation, no compilers, no helper threads and collections on demand keep a supervisor near the size of an idle Node. */
export const NODE_FLAGS = ['--max-semi-space-size=1', '--no-opt', '--no-sparkplug', '--single-threaded', '--expose-gc'];

/** Makes sure that a live job has a supervisor, and returns the job as it then stands. */
export function lookAfter<Kind extends Job>(runtime: Runtime, job: Kind): Kind {
  if (!isLive(job)) return job;
  if (job.state === 'awaiting_approval' && expireIfDue(runtime, job)) return readJob(runtime, job.id);
  if (!needsSupervisor(job)) return job;
  if (job.state === 'queued' && job.supervisions >= MAX_FRUITLESS_SUPERVISORS) {
    const cause = 'Its supervisor keeps dying before the agent starts. Run `bridge doctor`.';
    finishJob(runtime, job, 'queued', {
      state: 'failed',
      actor: 'start',
      reason: 'worker_not_ready',
      cause,
      neverRan: true,
    });
  } else {
    startSupervisor(runtime, job.id);
  }
  return readJob(runtime, job.id);
}

export function sweep(runtime: Runtime): void {
  for (const job of liveJobs(runtime)) lookAfter(runtime, job);
}

export function expireIfDue(runtime: Runtime, job: Job): boolean {
  if ((latestApproval(runtime, job.id)?.expires ?? 0) > now()) return false;
  const cause = 'The owner did not answer in time, so it never ran.';
  return finishJob(runtime, job, 'awaiting_approval', {
    state: 'expired',
    actor: 'watchdog',
    reason: 'approval_expired',
    cause,
  });
}

/** A new supervisor's first step. It fails if another one got the job in the meantime. */
export function claimJob(runtime: Runtime, id: string): Job | undefined {
  const self = identify(process.pid);
  return runtime.db.transaction(() => {
    const job = readJob(runtime, id);
    if (!isLive(job)) return undefined;
    if (job.supervisor === self) return job;
    if (isAlive(job.supervisor)) return undefined;
    runtime.db.run('UPDATE jobs SET supervisor = ? WHERE id = ?', self, id);
    return readJob(runtime, id);
  });
}

/** Supervisors that keep dying young are replaced ever more slowly. A queued job is given up instead. */
function needsSupervisor({ state, supervisor, supervisions }: Job): boolean {
  if (isAlive(supervisor)) return false;
  if (supervisor === null || state === 'queued' || supervisions < PROMPT_SUPERVISORS) return true;
  const pauseSeconds = Math.min(2 ** (supervisions - PROMPT_SUPERVISORS), MAX_RESTART_PAUSE_SECONDS);
  return Math.abs(secondsSinceStart(supervisor)) >= pauseSeconds;
}

function startSupervisor(runtime: Runtime, id: string): void {
  const launch = {
    file: process.execPath,
    args: [...NODE_FLAGS, join(INSTALL_ROOT, 'dist/supervisor.cjs'), runtime.home.root, id],
    env: { ...inheritedEnvironment(), [SETTINGS_VARIABLE]: JSON.stringify(runtime.settings()) },
    cwd: '/',
  };
  runtime.db.transaction(() => {
    const job = readJob(runtime, id);
    if (!isLive(job) || !needsSupervisor(job)) return;
    const child = startProgram(launch, { stdio: 'ignore', detached: true });
    // A failure to start looks like any other lost supervisor to the next process that looks.
    child.on('error', () => {}).unref();
    runtime.db.run(
      'UPDATE jobs SET supervisor = ?, supervisions = supervisions + 1 WHERE id = ?',
      identify(child.pid) ?? null,
      id,
    );
  });
}
