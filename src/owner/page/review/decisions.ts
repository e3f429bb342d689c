// Makes the owner's decisions safe to repeat. Each form carries a stamp of the state in which it was shown. The same
// form sent again gets the first one's outcome, and any other form with an old stamp is refused.
import { isDraftJob } from '../../../core/agents/drafts/job.js';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { BridgeError } from '../../../core/base/errors.js';
import { jobsOfDraft, readDraft } from '../../../core/jobs/draft-rows.js';
import { fateOf } from '../../../core/jobs/fate.js';
import type { Job } from '../../../core/jobs/job.js';
import { undoStateOf } from '../../../core/jobs/job-changes.js';
import { readJob } from '../../../core/jobs/queries.js';
import type { Html } from '../../../core/os/http/page.js';

/** `view` tells the owner what happened. A follow-up has none, and leads to `nextJob` instead. */
export type Outcome = { done: boolean; view?: Html; nextJob?: string };

type Entry = Outcome & { job: string; request?: string; stamp: string };

const REMEMBERED = 50;
const entries = new Map<number, Entry>();
/** From the clock, so that an address from before a restart finds no other decision's outcome. */
let lastNumber = Date.now();
let queue: Promise<unknown> = Promise.resolve();

/** Differs after each apply, undo, discard and follow-up, also one made in the terminal. */
export function stampOf(bridge: Bridge, { id }: Job): string {
  const job = readJob(bridge, id);
  if (!isDraftJob(job)) return `${undoStateOf(bridge, job)}-${job.outcome?.undone ?? false}`;
  return `${readDraft(bridge, job.sessionId).updated}-${jobsOfDraft(bridge, job.sessionId).length}`;
}

/** `request` is all that the form asks for, and `seen` its stamp. Returns the address to go to. */
export function decideOnce(
  bridge: Bridge,
  job: Job,
  form: { request: unknown; seen: string },
  work: () => Promise<Outcome>,
): Promise<string> {
  const request = JSON.stringify(form);
  // One at a time, so that the second of two taps finds what the first one did.
  const turn = queue.then(async () => {
    const stamp = stampOf(bridge, job);
    for (const [number, entry] of entries) {
      const isRepeat = entry.done && entry.job === job.id && entry.request === request;
      if (isRepeat && entry.stamp === stamp) return addressOf(number, entry);
    }
    if (form.seen !== stamp) throw outOfDate(bridge, job);
    return remember(bridge, job, await work(), request);
  });
  queue = turn.catch(() => undefined);
  return turn;
}

/** Returns the address at which the job's page shows the outcome. */
export function remember(bridge: Bridge, job: Job, outcome: Outcome, request?: string): string {
  const entry = { ...outcome, job: job.id, request, stamp: stampOf(bridge, job) };
  entries.set(++lastNumber, entry);
  entries.delete(lastNumber - REMEMBERED);
  return addressOf(lastNumber, entry);
}

/** Undefined once a later decision has made it old news. */
export function findOutcome(bridge: Bridge, job: Job, number: number): Outcome | undefined {
  const entry = entries.get(number);
  return entry?.job === job.id && entry.stamp === stampOf(bridge, job) ? entry : undefined;
}

function addressOf(number: number, { job, nextJob }: Entry): string {
  return nextJob ? `/jobs/${nextJob}` : `/jobs/${job}?outcome=${number}#review`;
}

function outOfDate(bridge: Bridge, job: Job): BridgeError {
  const fate = fateOf(bridge, job);
  const message = `This did nothing, since the ${fate ? 'draft' : 'job'} had changed after that page was shown.`;
  return new BridgeError('conflict', [message, fate?.message].filter(Boolean).join(' '), 'Look again, then decide.');
}
