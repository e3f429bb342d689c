// The card around the review of a draft, or of a job that worked in place.
import { html } from 'hono/html';
import type { Job } from '../../../core/jobs/job.js';
import type { Html } from '../../../core/os/http/page.js';
import type { Outcome } from './decisions.js';

/** `first` is the place of the first file that is listed, and `outcome` what the owner's last decision did. */
export type Viewing = { first: number; outcome: Outcome | undefined };

type Parts = { title: string; totals: string; buttons: Html | string; body: Html };

export function reviewCard(job: Job, { outcome }: Viewing, { title, totals, buttons, body }: Parts): Html {
  return html`<section id="review" class="card review" data-job="${job.id}">
    <div class="heading"><div><h2>${title}</h2><span class="muted">${totals}</span></div>${buttons}</div>
    ${outcome && html`<div id="outcome" role="status" ${outcome.done ? 'data-done' : ''}>${outcome.view}</div>`}
    ${body}
  </section>`;
}
