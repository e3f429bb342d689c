// Reading jobs. `Kind` is the job type of the agent that is asked for.

import type { Runtime } from '../base/bridge/runtime.js';
import { BridgeError } from '../base/errors.js';
import type { Job, JobState } from './job.js';

type Row = Omit<Job, 'spec' | 'report' | 'outcome'> & { spec: string; report: string; outcome: string | null };

const COLUMNS = `id, agent, state, client, caller, request_id AS requestId, fingerprint, context_id AS contextId, workspace, slot,
  session_id AS sessionId, native_id AS nativeId, spec, report, max_runtime_seconds AS maxRuntimeSeconds, created,
  started, clock, finished, supervisor, supervisions, child, stop, outcome, input_fingerprint AS inputFingerprint`;

/** For this folder only. `clause` is SQL written by us; values go in `params`. */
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

export function stateOf(db: Runtime['db'], id: string): JobState | undefined {
  return db.get<Pick<Job, 'state'>>('SELECT state FROM jobs WHERE id = ?', id)?.state;
}

type Key = 'id' | 'native_id' | 'session_id' | 'context_id';

export const NEWEST_FIRST = 'ORDER BY created DESC, rowid DESC';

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
  return newestJobs<Kind>(runtime, { agent, client: runtime.client ?? undefined }, limit);
}

export function liveJobs(runtime: Runtime): Job[] {
  return selectJobs(runtime, "WHERE state IN ('awaiting_approval', 'queued', 'running')");
}

export function countJobs({ db, client }: Runtime, agent: string): number {
  if (client === null) return db.count('SELECT total FROM job_counts WHERE agent = ?', agent);
  return db.count('SELECT count(*) FROM jobs WHERE client = ? AND agent = ?', client, agent);
}

const CONDITIONS = {
  agent: 'agent = @agent',
  draftAgent: "spec ->> 'agent' = @draftAgent",
  state: 'state = @state',
  slot: 'slot = @slot',
  sessionId: 'session_id = @sessionId',
  contextId: 'context_id = @contextId',
  client: 'client = @client',
  askedBy: '+client IS @askedBy',
  createdBefore: 'created < @createdBefore',
  createdAfter: 'created > @createdAfter',
  startedBefore: 'started < @startedBefore',
  hasNativeId: '+native_id IS NOT NULL',
  hasSession: '+session_id IS NOT NULL',
  reports: 'report ->> @reports IS NOT NULL',
  draftBy: "spec ->> 'agent' = @draftBy AND spec ->> 'mode' = 'draft'",
  minSupervisions: 'supervisions >= @minSupervisions',
};

/**
 * A field that is undefined matches every job. `askedBy` is a client, or null for the owner. `reports` names a key of the report.
 * `draftAgent` is the agent that does a sandboxed job's work.
 */
type Filter = Partial<Record<keyof typeof CONDITIONS, string | number | true | null>> & { state?: JobState };

export function newestJobs<Kind extends Job>(runtime: Runtime, filter: Filter, limit = -1): Kind[] {
  return selectJobs<Kind>(runtime, `${where(filter)} ${NEWEST_FIRST} LIMIT @limit`, { ...filter, limit });
}

export function lastStartedJob<Kind extends Job>(runtime: Runtime, filter: Filter): Kind | undefined {
  return selectJobs<Kind>(runtime, `${where(filter)} AND started IS NOT NULL ORDER BY started DESC LIMIT 1`, filter)[0];
}

export function countMatching({ db }: Runtime, filter: Filter): number {
  return db.count(`SELECT count(*) FROM jobs ${where(filter)}`, filter);
}

function where(filter: Filter): string {
  const used = Object.entries(CONDITIONS).filter(([field]) => filter[field as keyof Filter] !== undefined);
  // A unary + keeps SQLite off the index on `state`. That index is not sorted by time, so it is slow for common states.
  const hint = (field: string): string => (field === 'state' && filter.state === 'completed' ? '+' : '');
  return `WHERE ${used.map(([field, sql]) => hint(field) + sql).join(' AND ') || 'true'}`;
}
