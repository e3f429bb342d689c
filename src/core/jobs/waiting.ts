import type { Runtime } from '../base/bridge/runtime.js';
import { now, steadyMs } from '../base/clock.js';
import { BridgeError } from '../base/errors.js';
import { type Approval, pendingApproval } from './approvals.js';
import { Listener } from './bell.js';
import { isLive, type Job } from './job.js';
import { readJob } from './queries.js';
import { isWaitingForRoom } from './queue.js';
import type { Submitted } from './submit.js';
import { lookAfter } from './supervisors.js';

/** `until` is a time by `steadyMs`, so that the steps of one call share one allowance. */
export type Wait = { until: number; signal?: AbortSignal };

/** How often to reread the job without a ring of the bell, since a supervisor that dies cannot ring it. */
const LOOK_AGAIN_MS = 500;

/** The requests to run a command that this process has reported to a caller, by job. */
const reportedCommands = new Map<string, Approval>();

export function waitUpTo(ms: number, signal?: AbortSignal): Wait {
  return { until: steadyMs() + ms, signal };
}

/**
 * Returns the job once it has ended or needs the owner, or as it stands when the wait runs out. If the caller was
 * already told of the pending approval, the wait goes on until that approval is answered or expires.
 */
export async function awaitAttention<Kind extends Job>(runtime: Runtime, job: Kind, wait: Wait): Promise<Kind> {
  const asking = pendingApproval(runtime, job.id);
  const known = asking && isKnown(asking) ? asking.id : undefined;
  const current = await awaitJob(runtime, job, wait, (latest) => {
    const isStarting = latest.state === 'queued' && !isWaitingForRoom(runtime, latest);
    return !isStarting && pendingApproval(runtime, job.id)?.id !== known;
  });
  noteReported(pendingApproval(runtime, job.id));
  return current;
}

/** `awaitAttention` after a submit. A new job that needs approval returns at once, so that its caller can tell the owner. */
export async function awaitAdmitted<Kind extends Job>(
  runtime: Runtime,
  { job, replayed }: Submitted<Kind>,
  wait: Wait,
): Promise<Kind> {
  return job.state === 'awaiting_approval' && !replayed ? job : awaitAttention(runtime, job, wait);
}

/** Whether the caller has been told of this approval. One to start the job was in the submit's reply. */
function isKnown({ id, jobId, subject }: Approval): boolean {
  return subject.kind === 'start' || reportedCommands.get(jobId)?.id === id;
}

function noteReported(approval: Approval | undefined): void {
  if (approval?.subject.kind !== 'command') return;
  for (const [jobId, { expires }] of reportedCommands) if (expires < now()) reportedCommands.delete(jobId);
  reportedCommands.set(approval.jobId, approval);
}

/** Returns the job once it is no longer queued. Throws if it could not start, which tells the caller that a retry is safe. */
export async function awaitStart<Kind extends Job>(runtime: Runtime, job: Kind, wait: Wait): Promise<Kind> {
  const started = await awaitJob(runtime, job, wait, ({ state }) => state !== 'queued');
  if (started.outcome?.neverRan) throw new BridgeError('unavailable', String(started.outcome.cause), 'Nothing ran.');
  return started;
}

/** Returns the job once it has ended, `reached` is true, or the wait runs out. Giving up a wait does not stop the job. */
export async function awaitJob<Kind extends Job>(
  runtime: Runtime,
  job: Kind,
  { until, signal }: Wait,
  reached: (job: Kind) => boolean = () => false,
): Promise<Kind> {
  if (!isLive(job)) return job;
  if (steadyMs() >= until) return lookAfter(runtime, job);
  const listener = new Listener(runtime.home);
  const reread = (): Kind => lookAfter(runtime, readJob<Kind>(runtime, job.id));
  signal?.addEventListener('abort', listener.wake);
  try {
    for (;;) {
      const current = reread();
      if (!isLive(current)) return current;
      // `reached` reads other rows a moment later. If the job moved on in that moment, `current` is out of date.
      if (reached(current) && reread().state === current.state) return current;
      if (steadyMs() >= until || signal?.aborted) return current;
      await listener.pause(Math.min(LOOK_AGAIN_MS, until - steadyMs()));
    }
  } finally {
    signal?.removeEventListener('abort', listener.wake);
    listener.close();
  }
}
