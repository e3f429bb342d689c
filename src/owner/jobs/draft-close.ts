// Ending a draft without applying it. The row is closed first, so that no follow-up can start in a copy that is going.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { freeDraft, holdsOnlyAttachments, SANDBOXES } from '../../core/agents/drafts/files.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { now } from '../../core/base/clock.js';
import { BridgeError } from '../../core/base/errors.js';
import { countChars } from '../../core/base/text/code-points.js';
import { auditJob } from '../../core/jobs/audit.js';
import { findDraft, jobsOfDraft, openDrafts, readDraft, updateDraft } from '../../core/jobs/draft-rows.js';
import { type Fate, readFate, toFate } from '../../core/jobs/fate.js';
import { isLive, type Job } from '../../core/jobs/job.js';
import { readJob } from '../../core/jobs/queries.js';
import { endAbandonedTrials } from '../../core/os/sandbox/trial-folder.js';
import { poolFolder } from '../../core/workspace/changes/layout.js';
import { freeUnusedPacks } from '../../core/workspace/changes/packs.js';
import { listApplies } from '../../core/workspace/drafts/applied.js';
import { dropContent } from '../../core/workspace/drafts/record.js';
import { decide, inTurn, requireDraft } from './draft-turn.js';
import { shortId } from './ids.js';

const DAY_SECONDS = 86_400;
const MAX_REASON_CHARS = 2000;

/** With `asShown`, it refuses if the draft has a newer diff than this job's, which the owner has not seen. */
export async function discardJob(
  bridge: Bridge,
  job: Job,
  { reason, asShown }: { reason?: string; asShown?: boolean } = {},
): Promise<Fate> {
  const draft = requireDraft(job).sessionId;
  if (countChars(reason ?? '') > MAX_REASON_CHARS) {
    const message = `The reason is longer than ${MAX_REASON_CHARS} characters.`;
    throw new BridgeError('limit_exceeded', message, 'Shorten it.');
  }
  await decide(bridge, job, 'discard', () => {
    updateDraft(bridge, draft, (row) => {
      checkDiscardable(bridge, job, toFate(bridge, row), asShown);
      return { closed: 'discarded', reason: reason ?? row.reason, ...(row.taken === 'unfinished' && { taken: null }) };
    });
    auditJob(bridge, job, 'discard', 'discarded', { draft, reason_chars: countChars(reason ?? ''), ...bridge.owner });
  });
  await free(bridge, draft);
  return readFate(bridge, draft);
}

/** When a draft that is left alone is thrown away. Null if it will not be. */
export function expiryOf(bridge: Bridge, fate: Fate): number | null {
  return mayExpire(fate) ? fate.since + bridge.config.jobs.expire_days * DAY_SECONDS : null;
}

/** Closes the drafts that have waited too long, and frees what a killed command or server left behind. */
export async function expireDrafts(bridge: Bridge): Promise<void> {
  const isDue = (fate: Fate): boolean => (expiryOf(bridge, fate) ?? Number.POSITIVE_INFINITY) <= now();
  for (const row of openDrafts(bridge)) {
    if (isDue(toFate(bridge, row))) await inTurn(bridge, () => expireIf(bridge, row.id, isDue));
  }
  await freeClosedDrafts(bridge);
  await endAbandonedTrials(bridge.home);
}

/** Call it inside `inTurn`. Returns whether the draft is closed now. */
export function expireIf(bridge: Bridge, draft: string, isDue: (fate: Fate) => boolean): boolean {
  const closed = bridge.db.transaction(() => {
    const fate = readFate(bridge, draft);
    if (!mayExpire(fate) || !isDue(fate) || findUnsettled(bridge, draft)) return undefined;
    const idle = fate.state === 'applied' ? 'applied' : 'unused';
    const closed = fate.waits ? 'expired' : idle;
    // The time stays, so that expiry does not put off pruning.
    updateDraft(bridge, draft, ({ updated }) => ({ closed, updated }));
    return closed;
  });
  if (closed) auditJob(bridge, readJob(bridge, draft), 'expire', closed, { draft });
  return readDraft(bridge, draft).closed !== null;
}

export async function freeClosedDrafts(bridge: Bridge): Promise<void> {
  const folders = ['drafts', SANDBOXES].map((name) => join(bridge.home.state, name)).filter(existsSync);
  for (const draft of new Set(folders.flatMap((folder) => readdirSync(folder)))) {
    const row = findDraft(bridge, draft);
    if (row?.closed) await free(bridge, draft);
    else if (!row && wasNeverStored(bridge, draft)) await freeDraft(bridge.home, draft);
  }
}

/** A submission that a kill or a full disk ended leaves its attachments. One that is under way holds the write lock. */
function wasNeverStored(bridge: Bridge, draft: string): boolean {
  return holdsOnlyAttachments(bridge.home, draft) && bridge.db.transaction(() => !findDraft(bridge, draft));
}

function mayExpire({ open, state }: Fate): boolean {
  return open && state !== 'working' && state !== 'apply_unfinished';
}

/** A job that may still be using the copy. */
function findUnsettled(bridge: Bridge, draft: string): Job | undefined {
  return jobsOfDraft(bridge, draft).find((job) => isLive(job) || job.state === 'unknown');
}

function checkDiscardable(bridge: Bridge, job: Job, { draft, state, latest }: Fate, asShown = false): void {
  const unsettled = findUnsettled(bridge, draft);
  if (unsettled) {
    const command = `bridge jobs ${isLive(unsettled) ? 'cancel' : 'resolve'} ${shortId(unsettled.id)}`;
    throw new BridgeError('busy', 'A job of this draft has not ended.', `Run \`${command}\` first.`);
  }
  const undo = `\`bridge jobs undo ${shortId(job.id)}\``;
  if (state === 'applied')
    throw new BridgeError('conflict', 'The draft was applied.', `To take that back, run ${undo}.`);
  if (state === 'apply_unfinished' && listApplies(bridge.home, draft).length > 0) {
    const message = 'An apply or undo of this draft stopped part way.';
    throw new BridgeError('conflict', message, `Apply it again, or run ${undo}.`);
  }
  if (asShown && latest !== null && latest !== job.id) {
    const message = 'Nothing was discarded, since a follow-up has changed the draft meanwhile.';
    throw new BridgeError('conflict', message, `See \`bridge jobs diff ${shortId(latest)}\`.`);
  }
}

/** An applied draft keeps the content of its changes, so that it can be applied again after an undo. */
async function free(bridge: Bridge, draft: string): Promise<void> {
  if (readDraft(bridge, draft).closed !== 'applied') {
    for (const { id } of jobsOfDraft(bridge, draft)) dropContent(bridge.home, id);
    freeUnusedPacks(poolFolder(bridge.home));
  }
  await freeDraft(bridge.home, draft);
}
