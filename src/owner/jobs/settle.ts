// The two ways in which the owner ends a job: stopping it, or resolving an unknown outcome.

import { failureOf } from '../../core/base/attempt.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { BridgeError } from '../../core/base/errors.js';
import { cancelJob } from '../../core/jobs/cancel.js';
import { type Ending, isLive, type Job } from '../../core/jobs/job.js';
import { finishJob } from '../../core/jobs/lifecycle.js';
import { readJob } from '../../core/jobs/queries.js';
import { waitUpTo } from '../../core/jobs/waiting.js';
import { loadOwnerSide } from '../../toolsets/agents.js';
import { shortId } from './ids.js';

const STOP_MS = 15_000;

export const VERDICTS = ['failed', 'completed', 'not-run'] as const;

export type Verdict = (typeof VERDICTS)[number];

const ENDINGS: Record<Verdict, Omit<Ending, 'actor' | 'reason'>> = {
  failed: {
    state: 'failed',
    cause: 'Its outcome was unknown, and the owner marked it as failed. Part of the work may have been done.',
  },
  completed: { state: 'completed', cause: 'Its outcome was unknown, and the owner marked it as completed.' },
  'not-run': { state: 'failed', cause: 'The owner found that it never ran. It may be sent again.', neverRan: true },
};

/** Cancels the job and waits for it to stop. If the agent is slow, the returned job may still be running. */
export async function stopJob(bridge: Bridge, job: Job): Promise<Job> {
  const current = await lookAgain(bridge, job);
  if (current.state !== 'unknown') return cancelJob(bridge, current, bridge.owner, waitUpTo(STOP_MS));
  const action = `Check on the agent yourself, then run \`bridge jobs resolve ${shortId(job.id)}\`.`;
  throw new BridgeError('outcome_unknown', 'The bridge has lost track of this job, and cannot stop it.', action);
}

/** Applies the owner's verdict, unless the agent turns out to know the outcome. `warning` is for the owner. */
export async function resolveJob(bridge: Bridge, job: Job, verdict: Verdict): Promise<{ job: Job; warning?: string }> {
  const current = await lookAgain(bridge, job);
  const endedAfterAll = job.state === 'unknown' && current.state !== 'unknown' && !isLive(current);
  // If the job did run, `not-run` must fail below: after that verdict the owner would send the work again.
  if (endedAfterAll && verdict !== 'not-run') {
    return { job: current, warning: 'The agent knew the outcome, so your verdict was not used.' };
  }
  const warning = current.state === 'unknown' ? await release(current) : undefined;
  const ending = { ...ENDINGS[verdict], actor: 'local_operator', reason: 'resolved_by_owner' };
  if (finishJob(bridge, job, 'unknown', ending)) return { job: readJob(bridge, job.id), warning };
  const message = `Only an unknown outcome can be resolved, and this job is ${readJob(bridge, job.id).state}.`;
  throw new BridgeError('conflict', message, 'Find such jobs with `bridge jobs list --state unknown`.');
}

async function lookAgain(bridge: Bridge, job: Job): Promise<Job> {
  return (job.state === 'unknown' && (await loadOwnerSide(job)).refresh?.(bridge, job)) || job;
}

/** Tells the agent to let go of the job. A failure is only a warning, since the agent may be gone for good. */
async function release(job: Job): Promise<string | undefined> {
  const failure = await failureOf(async () => (await loadOwnerSide(job)).release?.(job));
  return failure && `The agent was not told, and may still hold up that conversation. ${failure.message}`;
}
