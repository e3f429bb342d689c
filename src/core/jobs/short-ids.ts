// The terminal prints short ids, and owners paste them into a chat.
import { BridgeError } from '../errors.js';
import type { Runtime } from '../runtime.js';
import type { Job } from './job.js';
import { findJob, selectJobs, visibleTo } from './records.js';

/** No fewer digits than the terminal prints, so that a slip of a model cannot name some other job. */
const SHORT_ID = /^[a-z_]+_[0-9a-f]{8,}$/;

/** The agent's job whose id is `given`, or starts with it, among those that the client may see. */
export function findNamedJob<Kind extends Job>(runtime: Runtime, agent: string, given: string): Kind | undefined {
  const exact = findJob<Kind>(runtime, agent, 'id', given);
  if (exact || !SHORT_ID.test(given)) return exact;
  const clause = `WHERE id GLOB @pattern AND +agent = @agent AND +${visibleTo(runtime)} LIMIT 2`;
  const [job, other] = selectJobs<Kind>(runtime, clause, { pattern: `${given}*`, agent, client: runtime.client });
  if (!other) return job;
  throw new BridgeError(
    'invalid_argument',
    `More than one job has an id that starts with ${given}.`,
    'Give all of it.',
  );
}
