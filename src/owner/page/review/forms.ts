// The forms with which the owner decides on a draft.
import { html } from 'hono/html';
import type { DraftJob } from '../../../core/agents/drafts/job.js';
import { titleOf } from '../../../core/agents/drafts/title.js';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { allowApprovalsCommand, ownerCommand } from '../../../core/base/config/owner-command.js';
import { oneLine } from '../../../core/base/text/terminal.js';
import { formatCount } from '../../../core/base/text/units.js';
import { readJob } from '../../../core/jobs/queries.js';
import type { Html } from '../../../core/os/http/page.js';
import { readReview } from '../../../core/workspace/drafts/layout.js';
import { type DraftReview, nextForDraft } from '../../jobs/draft-review.js';
import { shortId } from '../../jobs/ids.js';
import { stampOf } from './decisions.js';
import { FILES_A_PAGE, type Reading } from './reading.js';

/** Only the newest diff of a draft can be decided on here, so that nobody applies an old one by mistake. */
export function choicesFor(job: DraftJob, review: DraftReview): ('apply' | 'discard' | 'follow_up')[] {
  if ((review.latest ?? job.id) !== job.id || review.state === 'working') return [];
  const next = nextForDraft(review).filter((verb) => verb !== 'undo');
  return review.open && review.state !== 'apply_unfinished' ? [...next, 'follow_up'] : next;
}

function stampField(bridge: Bridge, job: DraftJob): Html {
  return html`<input type="hidden" name="seen" value="${stampOf(bridge, job)}">`;
}

/** The end of the form that holds the list of files. It stays at the foot of the screen. */
export function applyBar(bridge: Bridge, job: DraftJob, { files }: Reading): Html {
  const title = oneLine(titleOf(bridge, readJob(bridge, job.sessionId)));
  const commit = html`<label class="commit"><input type="checkbox" name="commit"> Commit</label>`;
  const all = html`<button name="all" value="yes">Apply all ${formatCount(files.length, 'file')}</button>`;
  return html`<div class="bar">
    ${stampField(bridge, job)}
    <input type="text" name="message" aria-label="The commit's message" placeholder="${title}">
    ${readReview(bridge.home, job.id).head ? commit : ''}
    <button class="primary" id="apply" data-files="${files.length}">Apply the ticked files</button>
    ${files.length > FILES_A_PAGE ? all : ''}
    <a href="#other-choices">More</a>
  </div>`;
}

export function switchedOff({ home }: Bridge, job: DraftJob): Html {
  return html`<p class="notice warn">Applying on this page is off. To switch it on, run
    <code>${oneLine(allowApprovalsCommand(home))}</code> on your machine. Or apply it there:
    <code>${oneLine(ownerCommand(home, 'jobs', 'apply', shortId(job.id)))}</code></p>`;
}

// Both are multipart, in which text in any script takes no more room than its bytes.
export function followUpForm(bridge: Bridge, job: DraftJob): Html {
  return html`<details id="follow-up"><summary>Ask for changes</summary>
    <form method="post" action="/jobs/${job.id}/follow-up" enctype="multipart/form-data">${stampField(bridge, job)}
      <label>What should change?<textarea name="prompt" rows="4" required></textarea></label>
      <p class="muted">The agent goes on in the same copy, which lacks the edits that you have made since.</p>
      <button class="primary">Start a follow-up</button>
    </form>
  </details>`;
}

export function discardForm(bridge: Bridge, job: DraftJob, { state }: DraftReview): Html {
  const what = state === 'partly_applied' ? 'the rest' : 'the draft';
  return html`<details id="discard"><summary>Discard</summary>
    <form method="post" action="/jobs/${job.id}/discard" enctype="multipart/form-data">${stampField(bridge, job)}
      <label>Reason (optional)<textarea name="reason" rows="2"></textarea></label>
      <p class="muted">The client sees your reason. What you discard cannot be applied later.</p>
      <button class="danger">Discard ${what}</button>
    </form>
  </details>`;
}
