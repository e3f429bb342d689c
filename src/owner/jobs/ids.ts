import type { Bridge } from '../../core/base/bridge/bridge.js';
import { BridgeError } from '../../core/base/errors.js';
import type { Job } from '../../core/jobs/job.js';
import { readJob } from '../../core/jobs/queries.js';
import { matchingIds } from '../../core/jobs/short-ids.js';
import { lookAfter } from '../../core/jobs/supervisors.js';

/** Finds the job whose id, or agent-side id, starts with `typed`. The part up to the first `_` may be left out. */
export function findByPrefix(bridge: Bridge, typed: string): Job {
  const [id, ...others] = matchingIds(bridge, typed);
  if (id === undefined) {
    throw new BridgeError('not_found', `No job has an id that starts with "${typed}".`, 'See `bridge jobs list`.');
  }
  if (others.length > 0) {
    const message = `More than one id starts with "${typed}", such as ${[id, ...others].join(', ')}.`;
    throw new BridgeError('invalid_argument', message, 'Type more of it.');
  }
  return lookAfter(bridge, readJob(bridge, id));
}

/** Hermes's own id for the run that `typed` names, for the commands that take a run id. */
export function findRunId(bridge: Bridge, typed: string): string {
  const { id, agent, nativeId } = findByPrefix(bridge, typed);
  if (agent === 'hermes' && nativeId !== null) return nativeId;
  const action = `See \`bridge jobs show ${shortId(id)}\`, or \`bridge approvals\` for what waits.`;
  throw new BridgeError('not_found', `${shortId(id)} is no run that Hermes has acknowledged.`, action);
}

/** Enough of an id to tell it from the others, and few enough digits to type. */
export function shortId(id: string): string {
  return /^[a-z_]+_[0-9a-f]{8}(?=[0-9a-f]+$)/.exec(id)?.[0] ?? id;
}
