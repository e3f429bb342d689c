import { join } from 'node:path';
import type { Runtime } from '../../core/base/bridge/runtime.js';
import { BridgeError } from '../../core/base/errors.js';
import type { Home } from '../../core/base/home.js';
import type { Job } from '../../core/jobs/job.js';
import type { TrackedReport, TrackedSpec } from '../../core/jobs/job-changes.js';
import { findJob } from '../../core/jobs/queries.js';
import { findNamedJob } from '../../core/jobs/short-ids.js';
import type { ProcessId } from '../../core/os/identity.js';
import type { Scope } from './inspect/scope.js';
import type { ModelServer } from './model-server.js';
import type { Task } from './tasks.js';

/** What a job needs to start a Hermes of its own. */
export type WorkerSpec = { binary: string; server: ModelServer; scope: Scope; maxSteps: number };

export type WorkerReport = {
  /** The newest private Hermes, for a supervisor that takes over and must end it. */
  hermes: ProcessId;
  /** True while the job waits for its model server. `modelTrouble` then says why, as in "does not answer". */
  modelDown: boolean;
  modelTrouble: string;
  /** Set once a batch's Hermes has run in the sandbox. From then on a failed start there is not tried on the host. */
  sandboxed: true;
  /** Why a batch's Hermes runs on the host instead. */
  noSandbox: string;
};

export type BatchSpec = WorkerSpec & {
  task: Task;
  /** Absolute paths. */
  inputs: string[];
  /** The folders of inputs that the owner named on the command line. The model's tools do not get them. */
  inputRoots?: string[];
  /** Set if the owner named the server or the model for this batch, so that a resume does not take the config's. */
  ownServer?: true;
  /** The batch whose items this one takes over, in place of reading `inputs`. */
  resumes?: string;
  concurrency: number;
  groupSize: number;
  /** The most items that the batch may have. The name is stored in jobs, so it cannot change. */
  maxRecords: number;
  callTimeoutSeconds: number;
};

export type BatchReport = WorkerReport & {
  /** Set once every input has been read into the database. */
  total: number;
  processed: number;
  failed: number;
  /** Seconds for each item, since Hermes last became ready or the model server came back. The name is stored. */
  secondsPerRecord: number;
  exported: true;
};

export type TrustedSpec = WorkerSpec & TrackedSpec & { toolsets: string[]; allowNetwork: boolean };
export type TrustedReport = WorkerReport & TrackedReport & { answerTruncated: boolean };

export type WorkerJob = Job<WorkerSpec, WorkerReport>;
export type BatchJob = Job<BatchSpec, BatchReport>;
export type TrustedJob = Job<TrustedSpec, TrustedReport>;

export function isBatch(job: BatchJob | TrustedJob): job is BatchJob {
  return job.agent === 'worker';
}

export function readWorkerJob(runtime: Runtime, id: string): BatchJob | TrustedJob {
  const job = findNamedJob<BatchJob>(runtime, 'worker', id) ?? findNamedJob<TrustedJob>(runtime, 'worker_trusted', id);
  if (job) return job;
  const action = 'hermes_health and `bridge jobs list` show the recent ones.';
  throw new BridgeError('not_found', 'There is no worker job with that id.', action);
}

/** The batch of that id, or an error that says why it has no results to read. */
export function requireResults(runtime: Runtime, id: string): BatchJob {
  const job = readWorkerJob(runtime, id);
  if (!isBatch(job)) throw new BridgeError('invalid_argument', 'That job is not a batch.', 'Read its summary instead.');
  if (!job.outcome?.pruned) return job;
  throw new BridgeError('not_found', 'The results of that batch have been pruned.', 'Run it again if you need them.');
}

/** The last batch that resumed this one, or else this one. Each resume has the first batch's id as its `sessionId`. */
export function newestOfLine(runtime: Runtime, batch: BatchJob): BatchJob {
  return findJob<BatchJob>(runtime, 'worker', 'session_id', batch.sessionId ?? batch.id) ?? batch;
}

/** Holds a batch's exports and, while a job runs, the home of its Hermes. */
export function jobFolder(home: Home, id: string): string {
  return join(home.state, 'worker', id);
}
