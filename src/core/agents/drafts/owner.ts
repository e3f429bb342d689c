import type { OwnerSide } from '../owner-side.js';
import { findRunner } from './agents.js';
import type { DraftJob } from './job.js';

/** A job of an agent that this version lacks can still be shown, with its log as plain text. */
export async function ownerSideOf(job: DraftJob): Promise<OwnerSide<DraftJob>> {
  const runner = await findRunner(job.spec);
  return { describe, transcribe: runner?.transcribe };
}

function describe({ id, sessionId, spec }: DraftJob): Record<string, string | null> {
  return {
    title: spec.title,
    mode: spec.mode,
    model: spec.plan.model,
    reasoning_effort: spec.plan.effort,
    draft: sessionId === id ? null : sessionId,
    follows: spec.follows,
    attachments: spec.attachments?.join(', ') || null,
    hosts_at_start: spec.allowedHosts.join(', ') || null,
    shared: spec.sharedPaths.join(', ') || null,
    variables: spec.sharedVariables.map((entry) => entry.split('=', 1)[0]).join(', ') || null,
  };
}
