// Finding a job by the start of its id. The terminal prints such short ids, and owners paste them into a chat.

import type { Runtime } from '../base/bridge/runtime.js';
import { BridgeError } from '../base/errors.js';
import type { Job } from './job.js';
import { findJob, selectJobs, visibleTo } from './queries.js';

/** At least as many digits as the terminal prints, so that an id which a model has mangled cannot match another job. */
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

/** A few of the jobs that `typed` could name, by their own id or their agent's. If one matches exactly, only it is returned. */
export function matchingIds({ db }: Runtime, typed: string): string[] {
  if (typed === '') return [];
  const select = (where: (column: string) => string): string[] => {
    // Each half reads one index, and no row of the table but those that match.
    const sql = `SELECT id FROM jobs WHERE ${where('id')}
      UNION SELECT id FROM jobs WHERE native_id IS NOT NULL AND ${where('native_id')} LIMIT 5`;
    return db.all<{ id: string }>(sql, { typed }).map(({ id }) => id);
  };
  const exact = select((column) => `${column} = @typed`);
  if (exact.length > 0) return exact;
  const afterKind = (column: string): string => `substr(${column}, instr(${column}, '_') + 1)`;
  return select((column) => `1 IN (instr(${column}, @typed), instr(${afterKind(column)}, @typed))`);
}
