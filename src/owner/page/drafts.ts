import { html } from 'hono/html';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { oneLine } from '../../core/base/text/terminal.js';
import type { Job } from '../../core/jobs/job.js';
import type { JobChanges } from '../../core/jobs/job-changes.js';
import type { Html } from '../../core/os/http/page.js';
import { type DraftReview, listReviewPaths, nextForDraft } from '../jobs/draft-review.js';
import { shortId } from '../jobs/ids.js';
import { formatDraftTotals, listDraftPaths } from '../jobs/wording.js';
import { patchView } from './changes.js';
import { pathList } from './parts.js';

export async function draftCard(bridge: Bridge, job: Job, changes: JobChanges, review: DraftReview): Promise<Html> {
  const { latest } = review;
  const lists = listReviewPaths(review).map(([heading, paths]) => html`<h3>${heading}</h3>${pathList(paths)}`);
  const commands = nextForDraft(review).map(
    (verb) =>
      html`<p>To ${verb} it, run <code>${oneLine(ownerCommand(bridge.home, 'jobs', verb, shortId(job.id)))}</code> on your machine.</p>`,
  );
  const newer = latest && latest !== job.id && html`<p><a href="/jobs/${latest}">See the draft as it is now</a></p>`;
  return html`<div class="card">
    <div class="heading"><div><h2>Changes in the draft</h2><span class="muted">${formatDraftTotals(changes)}</span></div></div>
    ${newer || commands}
    ${pathList(listDraftPaths(changes))}
    ${lists}
    ${await patchView(bridge, job)}
  </div>`;
}
