import { basename } from 'node:path';
import { type Context, Hono } from 'hono';
import { html } from 'hono/html';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { oneLine } from '../../core/base/text/terminal.js';
import { formatDuration } from '../../core/base/text/units.js';
import { isLive, type Job } from '../../core/jobs/job.js';
import type { Html } from '../../core/os/http/page.js';
import { agentTitle } from '../../toolsets/agents.js';
import { findByPrefix, shortId } from '../jobs/ids.js';
import { describeJob, type JobDetails, PRUNED } from '../jobs/jobs.js';
import { stopJob } from '../jobs/settle.js';
import { reviewView } from './changes.js';
import { factList, jobTitle, notice, ownerPage, quoted, stateBadge, timeTag } from './parts.js';
import { transcriptCard } from './transcript.js';

export function jobRoutes(bridge: Bridge): Hono {
  return new Hono()
    .get('/jobs/:id', async (c) => {
      const job = findByPrefix(bridge, c.req.param('id'));
      return ownerPage(c, bridge, { tab: '/jobs', title: shortId(job.id), body: await jobPage(c, bridge, job) });
    })
    .post('/jobs/:id/cancel', async (c) => {
      const { id } = await stopJob(bridge, findByPrefix(bridge, c.req.param('id')));
      return c.redirect(`/jobs/${id}`, 303);
    });
}

async function jobPage(c: Context, bridge: Bridge, job: Job): Promise<Html> {
  const details = await describeJob(bridge, job);
  const part = (id: string, content: Html | string): Html => html`<section id="${id}" data-live>${content}</section>`;
  const prompt = html`<details class="card"><summary>Whole prompt</summary>${quoted(details.prompt)}</details>`;
  return html`${part('summary', summaryCard(details))}
    ${part('prompt', details.prompt.trim() === details.title ? '' : prompt)}
    ${part('changes', reviewView(c, bridge, job, details))}
    ${part('transcript', await transcriptCard(bridge, job))}`;
}

function summaryCard(job: JobDetails): Html {
  const { caller, client, workspace, facts, created, started, finished } = job;
  const ranFor = started && finished ? formatDuration(finished - started) : null;
  const expires = job.draft?.expires;
  const times = { ...(expires && { expires: timeTag(expires) }), created: timeTag(created) };
  const factRows = factList({
    job: shortId(job.id),
    agent: agentTitle(job.agent),
    asked_by: caller,
    client,
    workspace,
    ...facts,
    // The heading has it.
    title: null,
    // A draft has the id of its first job, which is often the one that was followed up.
    draft: facts.draft === facts.follows ? null : jobLink(facts.draft),
    follows: jobLink(facts.follows),
    ...times,
    ran_for: ranFor,
  });
  // Folded, they leave room for the changes on a phone's first screen.
  const folded = html`<details><summary>In ${oneLine(basename(workspace ?? ''))}, for <bdi>${oneLine(caller)}</bdi></summary>${factRows}</details>`;
  // Refused hosts have a card of their own.
  const warnings = job.warnings.filter(({ code }) => code !== 'hosts_refused');
  const cancel = html`<form class="actions" method="post" action="/jobs/${job.id}/cancel">
    ${job.needs_approval ? html`<a class="button primary" href="/">See the request</a>` : ''}
    <button class="danger">Cancel job</button>
  </form>`;
  return html`<div class="card">
    <div class="heading"><h1>${jobTitle(job)}</h1>${stateBadge(job)}</div>
    ${job.cause && notice('warn', job.cause)}
    ${warnings.map(({ message }) => notice('warn', message))}
    ${job.pruned ? notice('warn', PRUNED) : ''}
    ${job.changes ? folded : factRows}
    ${job.state === 'unknown' ? html`<p>To settle it, run <code>bridge jobs resolve ${shortId(job.id)}</code>.</p>` : ''}
    ${job.answer && html`<h3>Answer</h3>${quoted(job.answer)}`}
    ${isLive(job) ? cancel : ''}
  </div>`;
}

function jobLink(id: string | null | undefined): Html | null {
  return id ? html`<a href="/jobs/${id}">${shortId(id)}</a>` : null;
}
