// Applies, undos, discards, expiry and pruning of drafts run one at a time, under one lock for the home.
// A follow-up does not take that lock. The transaction in `updateDraft` keeps it apart from them.
import { type DraftJob, isDraftJob } from '../../core/agents/drafts/job.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { steadyMs } from '../../core/base/clock.js';
import { BridgeError, toBridgeError } from '../../core/base/errors.js';
import { auditJob } from '../../core/jobs/audit.js';
import type { Job } from '../../core/jobs/job.js';
import { tryLock } from '../../core/os/lock.js';
import { shortId } from './ids.js';

const PATIENCE_MS = 60_000;

export async function inTurn<Result>({ home }: Bridge, work: () => Result): Promise<Awaited<Result>> {
  // Each try waits a moment for the lock.
  for (const giveUpAt = steadyMs() + PATIENCE_MS; steadyMs() < giveUpAt; ) {
    const release = await tryLock(home, 'drafts');
    if (!release) continue;
    try {
      return await work();
    } finally {
      release();
    }
  }
  throw new BridgeError('busy', 'Another command is changing a draft.', 'Wait for it to end, then try again.');
}

/** Carries out a decision of the owner's in its turn, and audits a failure. `work` audits its own success. */
export async function decide<Result>(
  bridge: Bridge,
  job: Job,
  action: string,
  work: () => Result,
): Promise<Awaited<Result>> {
  try {
    return await inTurn(bridge, work);
  } catch (cause) {
    const error = toBridgeError(cause);
    auditJob(bridge, job, action, 'failed', { code: error.code, trace_id: error.traceId, ...bridge.owner });
    throw error;
  }
}

export function requireDraft(job: Job): DraftJob {
  if (isDraftJob(job)) return job;
  const action = `If it changed your files, \`bridge jobs undo ${shortId(job.id)}\` puts them back.`;
  throw new BridgeError('invalid_argument', `${shortId(job.id)} is not a draft.`, action);
}
