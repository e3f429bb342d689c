// A draft's jobs are pruned together, and their age is the draft's. So a recent apply keeps its undo.
import { agentNameOf, DRAFT, type DraftJob, isDraftJob } from '../../core/agents/drafts/job.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { readDraft } from '../../core/jobs/draft-rows.js';
import { type Fate, readFate } from '../../core/jobs/fate.js';
import { readJob } from '../../core/jobs/queries.js';
import { endedWithTexts } from '../../core/jobs/texts.js';
import { forgetApplies, listApplies } from '../../core/workspace/drafts/applied.js';
import { expireIf, freeClosedDrafts } from './draft-close.js';
import { inTurn } from './draft-turn.js';

/** `all` holds every sandboxed job that is old enough by itself. `spared` names drafts. */
type DraftJobs = { all: Set<string>; prunable: ReturnType<typeof endedWithTexts>; spared: string[] };

export function chooseDraftJobs(bridge: Bridge, cutoff: number, agent?: string): DraftJobs {
  const old = endedWithTexts(bridge.db, cutoff, DRAFT);
  const spared = new Set<string>();
  const prunable = old.filter(({ id }) => {
    const job = readJob<DraftJob>(bridge, id);
    if (![undefined, DRAFT, agentNameOf(job)].includes(agent)) return false;
    const fate = readFate(bridge, job.sessionId);
    if (isSpared(fate)) spared.add(fate.draft);
    return !isSpared(fate) && fate.since <= cutoff;
  });
  return { all: new Set(old.map(({ id }) => id)), prunable, spared: [...spared] };
}

/** Closes the drafts of these jobs, and forgets their applies. Returns the jobs that may still be pruned. */
export async function releaseDraftJobs(bridge: Bridge, ids: string[]): Promise<string[]> {
  const jobs = ids.map((id) => readJob(bridge, id));
  if (!jobs.some(isDraftJob)) return ids;
  const released = await inTurn(bridge, () => jobs.filter((job) => !isDraftJob(job) || release(bridge, job.sessionId)));
  await freeClosedDrafts(bridge);
  return released.map(({ id }) => id);
}

/** It asks again, since a follow-up or an apply may have begun after the plan was made. */
function release(bridge: Bridge, draft: string): boolean {
  if (!expireIf(bridge, draft, (fate) => !isSpared(fate)) || readDraft(bridge, draft).taken === 'unfinished')
    return false;
  forgetApplies(bridge.home, listApplies(bridge.home, draft));
  return true;
}

function isSpared({ waits, state }: Fate): boolean {
  return waits || state === 'working' || state === 'apply_unfinished';
}
