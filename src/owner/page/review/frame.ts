// The card around a review. Only its head is kept up to date, so a refresh leaves open diffs and ticks alone.
import { html } from 'hono/html';
import type { Job } from '../../../core/jobs/job.js';
import type { Html } from '../../../core/os/http/page.js';
import type { Outcome } from './decisions.js';

/** `first` is the place of the first file that is listed, and `outcome` what the owner's last decision did. */
export type Viewing = { first: number; outcome: Outcome | undefined };

type Parts = { title: string; totals: string; buttons: Html | string; state?: Html; body: Html };

export function reviewCard(job: Job, { outcome }: Viewing, { title, totals, buttons, state, body }: Parts): Html {
  return html`<section id="review" class="card review" data-job="${job.id}">
    <div id="review-head" data-live>
      <div class="heading"><div><h2>${title}</h2><span class="muted">${totals}</span></div>${buttons}</div>
      ${outcome && html`<div id="outcome" role="status" ${outcome.done ? 'data-done' : ''}>${outcome.view}</div>`}
      ${state}
    </div>
    ${body}
  </section>`;
}
