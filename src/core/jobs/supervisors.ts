// Starts supervisors, and replaces those that have died. There is no daemon: any process that reads a job does this.

import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import type { Runtime, RuntimeSettings } from '../base/bridge/runtime.js';
import { now } from '../base/clock.js';
import { stateFolder } from '../base/home.js';
import { INSTALL_ROOT } from '../base/installation.js';
import { inheritedEnvironment } from '../os/environment.js';
import { identify, isAlive, secondsSinceStart } from '../os/identity.js';
import { startProgram } from '../os/start.js';
import { unsupportedReason } from '../os/system.js';
import { guardedFolders } from '../os/trust.js';
import { latestApproval } from './approvals.js';
import { CRASH_LOGS, crashLogOf, crashNote } from './crash-log.js';
import { type Ending, isLive, type Job } from './job.js';
import { finishJob } from './lifecycle.js';
import { recallEnvironment } from './origin.js';
import { liveJobs, readJob } from './queries.js';
import { removeWorkFiles } from './work-files.js';

/** Carries the runtime settings. Not argv, which every user of the machine can read. */
export const SETTINGS_VARIABLE = 'BRIDGE_SUPERVISOR_SETTINGS';

/** `writable` lists the folders that the config lets jobs write in. The supervisor runs no program from them either. */
export type SupervisorSettings = RuntimeSettings & { writable?: string[] };

export const MAX_FRUITLESS_SUPERVISORS = 8;
const PROMPT_SUPERVISORS = 4;
const MAX_RESTART_PAUSE_SECONDS = 10;

/** A small young generation, no compilers, no helper threads and collections on demand keep a supervisor near the size of an idle Node. */
export const NODE_FLAGS = ['--max-semi-space-size=1', '--no-opt', '--no-sparkplug', '--single-threaded', '--expose-gc'];

const EXPIRED: Ending = {
  state: 'expired',
  actor: 'watchdog',
  reason: 'approval_expired',
  cause: 'The owner did not answer in time, so it never ran.',
};

const NEVER_READY: Ending = {
  state: 'failed',
  actor: 'start',
  reason: 'worker_not_ready',
  cause: 'Its supervisor keeps dying before the agent starts. Run `bridge doctor`.',
  neverRan: true,
};

/** Expires a request that is overdue, or gives a job the supervisor that it lacks. Returns the job as it then stands. */
export function lookAfter<Kind extends Job>(runtime: Runtime, job: Kind): Kind {
  if (job.state === 'awaiting_approval') {
    // If another process has the write lock, the expiry is left for later, so that a status call does not block.
    if (overdueSince(runtime, job) === undefined || !runtime.db.unlessLocked(() => {})) return job;
    expireIfDue(runtime, job);
  } else if (!needsSupervisor(job)) {
    return job;
  } else if (job.state === 'queued' && job.supervisions >= MAX_FRUITLESS_SUPERVISORS) {
    const cause = NEVER_READY.cause + crashNote(runtime.home, job.id);
    removeWorkFiles(runtime.home, job.id);
    if (runtime.db.unlessLocked(() => {})) finishJob(runtime, job, 'queued', { ...NEVER_READY, cause });
  } else {
    startSupervisor(runtime, job);
  }
  return readJob(runtime, job.id);
}

export function sweep(runtime: Runtime): void {
  for (const job of liveJobs(runtime)) lookAfter(runtime, job);
}

/** No timer watches an approval, so its expiry may be noticed much later. The job's end is dated to the expiry. */
export function expireIfDue(runtime: Runtime, job: Job): void {
  const at = overdueSince(runtime, job);
  if (at !== undefined) finishJob(runtime, job, 'awaiting_approval', EXPIRED, { at });
}

function overdueSince(runtime: Runtime, job: Job): number | undefined {
  const expires = latestApproval(runtime, job.id)?.expires ?? job.created;
  return expires <= now() ? expires : undefined;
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

/** If a running job's supervisors keep dying, each is replaced after a longer pause. `lookAfter` fails a queued job instead. */
function needsSupervisor({ state, supervisor, supervisions }: Job): boolean {
  if ((state !== 'queued' && state !== 'running') || isAlive(supervisor)) return false;
  // On an unsupported system every supervisor looks dead, and a new one could not run.
  if (unsupportedReason()) return false;
  if (supervisor === null || state === 'queued' || supervisions < PROMPT_SUPERVISORS) return true;
  const pauseSeconds = Math.min(2 ** (supervisions - PROMPT_SUPERVISORS), MAX_RESTART_PAUSE_SECONDS);
  return Math.abs(secondsSinceStart(supervisor)) >= pauseSeconds;
}

function startSupervisor(runtime: Runtime, { id, spec, supervisions }: Job): void {
  // A sandboxed job's supervisor goes through every file several times, so it gets all of Node's speed instead.
  const flags = 'sandboxFolder' in spec ? [] : NODE_FLAGS;
  const env = recallEnvironment(runtime, id)?.env ?? inheritedEnvironment();
  const settings: SupervisorSettings = { ...runtime.settings(), writable: guardedFolders() };
  const launch = {
    file: process.execPath,
    args: [...flags, join(INSTALL_ROOT, 'dist/supervisor.cjs'), runtime.home.root, id],
    env: { ...env, [SETTINGS_VARIABLE]: JSON.stringify(settings) },
    cwd: '/',
  };
  const start = (): void => {
    if (!needsSupervisor(readJob(runtime, id))) return;
    stateFolder(runtime.home, CRASH_LOGS);
    const crashLog = openSync(crashLogOf(runtime.home, id), 'a', 0o600);
    const child = startProgram(launch, { stdio: ['ignore', 'ignore', crashLog], detached: true });
    closeSync(crashLog);
    // A failure to start looks like any other lost supervisor to the next process that looks.
    child.on('error', () => {}).unref();
    runtime.db.run(
      'UPDATE jobs SET supervisor = ?, supervisions = supervisions + 1 WHERE id = ?',
      identify(child.pid) ?? null,
      id,
    );
  };
  // For a first supervisor, wait for the database lock in full: the client may leave, and nobody else would start one.
  runtime.db.unlessLocked(start, { urgent: supervisions === 0 });
}
