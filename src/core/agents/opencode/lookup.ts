import type { Runtime } from '../../base/bridge/runtime.js';
import { BridgeError } from '../../base/errors.js';
import { findJob, lastStartedJob } from '../../jobs/queries.js';
import { findNamedJob } from '../../jobs/short-ids.js';
import { type OpenCodeJob, SESSION_ID } from './job.js';

export function readOpenCodeJob(runtime: Runtime, id: string): OpenCodeJob {
  const job = findNamedJob<OpenCodeJob>(runtime, 'opencode', id);
  if (job) return job;
  throw new BridgeError('not_found', 'There is no OpenCode job with that id.', 'opencode_recent_tasks lists the ids.');
}

/** The latest turn that OpenCode was given. A job that was denied, or never started, left the session as it was. */
export function latestTurn(runtime: Runtime, sessionId: string): OpenCodeJob {
  const action = 'Use the session_id of an earlier job, or leave it out to begin a new session.';
  if (!SESSION_ID.test(sessionId)) throw new BridgeError('invalid_argument', 'session_id is malformed.', action);
  const newest = findJob<OpenCodeJob>(runtime, 'opencode', 'session_id', sessionId);
  if (!newest) throw new BridgeError('not_found', 'There is no OpenCode session with that id.', action);
  return lastStartedJob<OpenCodeJob>(runtime, { agent: 'opencode', sessionId }) ?? newest;
}
