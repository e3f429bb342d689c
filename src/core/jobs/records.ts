// Reading jobs. `Kind` is the job type of the agent that is asked for.
import { BridgeError } from '../errors.js';
import type { Runtime } from '../runtime.js';
import type { Job } from './job.js';

type Row = Omit<Job, 'spec' | 'report' | 'outcome'> & { spec: string; report: string; outcome: string | null };

const COLUMNS = `id, agent, state, client, caller, request_id AS requestId, fingerprint, context_id AS contextId, workspace, slot,
  session_id AS sessionId, native_id AS nativeId, spec, report, max_runtime_seconds AS maxRuntimeSeconds, created,
  started, clock, finished, supervisor, supervisions, child, stop, outcome`;

/** `clause` is SQL written by us; values go in `params`. */
export function selectJobs<Kind extends Job>(runtime: Runtime, clause: string, ...params: unknown[]): Kind[] {
  return runtime.db.all<Row>(`SELECT ${COLUMNS} FROM jobs ${clause}`, ...params).map((row) => {
    const outcome = row.outcome === null ? null : JSON.parse(row.outcome);
    return { ...row, spec: JSON.parse(row.spec), report: JSON.parse(row.report), outcome } as Kind;
  });
}

export function readJob<Kind extends Job>(runtime: Runtime, id: string): Kind {
  const [job] = selectJobs<Kind>(runtime, 'WHERE id = ?', id);
  if (!job) throw new BridgeError('not_found', 'There is no job with that id.', 'See `bridge jobs list`.');
  return job;
}

type Key = 'id' | 'native_id' | 'session_id' | 'context_id';

const NEWEST_FIRST = 'ORDER BY created DESC, rowid DESC';

/** The condition that keeps a remote client to its own rows. Its parameter is `@client`. */
export function visibleTo({ client }: Runtime): string {
  return client === null ? '@client IS NULL' : 'client = @client';
}

/** The agent's newest job whose `key` column holds `value`, among those that the client may see. */
export function findJob<Kind extends Job>(runtime: Runtime, agent: string, key: Key, value: string): Kind | undefined {
  const clause = `WHERE ${key} = @value AND +agent = @agent AND +${visibleTo(runtime)} ${NEWEST_FIRST} LIMIT 1`;
  return selectJobs<Kind>(runtime, clause, { value, agent, client: runtime.client })[0];
}

/** Each remote client has request ids of its own, and so has the owner. */
export function findRequest<Kind extends Job>(runtime: Runtime, agent: string, requestId: string): Kind | undefined {
  const clause = `WHERE agent = ? AND request_id = ? AND +client IS ? ${NEWEST_FIRST} LIMIT 1`;
  return selectJobs<Kind>(runtime, clause, agent, requestId, runtime.client)[0];
}

export function recentJobs<Kind extends Job>(runtime: Runtime, agent: string, limit: number): Kind[] {
  const clause = `WHERE agent = @agent AND ${visibleTo(runtime)} ${NEWEST_FIRST} LIMIT @limit`;
  return selectJobs<Kind>(runtime, clause, { agent, limit, client: runtime.client });
}

export function liveJobs(runtime: Runtime): Job[] {
  return selectJobs(runtime, "WHERE state IN ('awaiting_approval', 'queued', 'running')");
}

export function countJobs({ db, client }: Runtime, agent: string): number {
  if (client === null) return db.count('SELECT total FROM job_counts WHERE agent = ?', agent);
  return db.count('SELECT count(*) FROM jobs WHERE client = ? AND agent = ?', client, agent);
}
