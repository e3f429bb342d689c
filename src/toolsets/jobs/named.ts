import { DRAFT, type DraftJob } from '../../core/agents/drafts/job.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { BridgeError } from '../../core/base/errors.js';
import { findNamedJob } from '../../core/jobs/short-ids.js';

/** A remote client finds only its own jobs. */
export function readJobNamed(bridge: Bridge, id: string): DraftJob {
  const job = findNamedJob<DraftJob>(bridge, DRAFT, id);
  if (job) return job;
  throw new BridgeError('not_found', 'There is no job with that id.', 'job_list gives the ids.');
}
