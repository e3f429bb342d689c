import { Hono } from 'hono';
import { html } from 'hono/html';
import type { Step } from '../../core/agents/steps.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { now } from '../../core/base/clock.js';
import { escapeControls, oneLine } from '../../core/base/text/terminal.js';
import { formatDuration, formatTime } from '../../core/base/text/units.js';
import { isLive, type Job } from '../../core/jobs/job.js';
import { textLength } from '../../core/jobs/texts.js';
import type { Html } from '../../core/os/http/page.js';
import { agentTitle } from '../../toolsets/agents.js';
import { findByPrefix, shortId } from '../jobs/ids.js';
import { describeJob, type JobDetails, type JobRow, listJobs, PRUNED } from '../jobs/jobs.js';
import { stopJob } from '../jobs/settle.js';
import { readTranscript } from '../jobs/transcript.js';
import { changesCard } from './changes.js';
import { draftCard } from './drafts.js';
import { emptyCard, factList, notice, ownerPage, quoted, stateBadge } from './parts.js';

const PAGE_JOBS = 50;
const TRANSCRIPT = { chars: 2_000_000, steps: 300 };

export function jobRoutes(bridge: Bridge): Hono {
  return new Hono()
    .get('/jobs', (c) => {
      const jobs = listJobs(bridge, { limit: PAGE_JOBS, before: Number(c.req.query('before')) || undefined });
      const last = jobs[PAGE_JOBS - 1];
      const body = html`<h1>Jobs</h1><section id="jobs" data-live>
        ${jobs.length > 0 ? jobList(jobs) : emptyCard('No jobs', 'What your clients hand to an agent is listed here.')}
        ${last && html`<a href="/jobs?before=${last.created}">Older jobs</a>`}
      </section>`;
      return ownerPage(c, bridge, { tab: '/jobs', title: 'Jobs', body });
    })
    .get('/jobs/:id', async (c) => {
      const job = findByPrefix(bridge, c.req.param('id'));
      return ownerPage(c, bridge, { tab: '/jobs', title: shortId(job.id), body: await jobPage(bridge, job) });
    })
    .post('/jobs/:id/cancel', async (c) => {
      const { id } = await stopJob(bridge, findByPrefix(bridge, c.req.param('id')));
      return c.redirect(`/jobs/${id}`, 303);
    });
}

export function jobList(jobs: JobRow[]): Html {
  const rows = jobs.map(
    (job) => html`<a href="/jobs/${job.id}">
      <span class="title">${titleOf(job)}</span>${stateBadge(job)}
      <span class="muted">${agentTitle(job.agent)} · <bdi>${oneLine(job.caller)}</bdi> · ${formatDuration(now() - job.created)} ago</span>
    </a>`,
  );
  return html`<div class="card rows">${rows}</div>`;
}

async function jobPage(bridge: Bridge, job: Job): Promise<Html> {
  const details = await describeJob(bridge, job);
  const part = (id: string, content: Html | string): Html =>
    html`<section id="${id}" ${isLive(job) ? 'data-live' : ''}>${content}</section>`;
  const prompt = html`<details class="card"><summary>Whole prompt</summary>${quoted(details.prompt)}</details>`;
  return html`${part('summary', summaryCard(details))}
    ${details.prompt.trim() === details.title ? '' : prompt}
    ${part('changes', await changesPart(bridge, job, details))}
    ${part('transcript', await transcriptCard(bridge, job))}`;
}

function changesPart(bridge: Bridge, job: Job, { changes, draft }: JobDetails): Promise<Html> | string {
  if (!changes) return '';
  return draft ? draftCard(bridge, job, changes, draft) : changesCard(bridge, job, changes);
}

function summaryCard(job: JobDetails): Html {
  const { caller, client, workspace, facts, created, started, finished } = job;
  const ranFor = started && finished ? formatDuration(finished - started) : null;
  const cancel = html`<form class="actions" method="post" action="/jobs/${job.id}/cancel">
    ${job.needs_approval ? html`<a class="button primary" href="/">See the request</a>` : ''}
    <button class="danger">Cancel job</button>
  </form>`;
  return html`<div class="card">
    <div class="heading"><h1>${titleOf(job)}</h1>${stateBadge(job)}</div>
    ${job.cause && notice('warn', job.cause)}
    ${job.warnings.map(({ message }) => notice('warn', message))}
    ${job.pruned ? notice('warn', PRUNED) : ''}
    ${factList({ job: shortId(job.id), asked_by: caller, client, workspace, ...facts, created: formatTime(created), ran_for: ranFor })}
    ${job.state === 'unknown' ? html`<p>To settle it, run <code>bridge jobs resolve ${shortId(job.id)}</code>.</p>` : ''}
    ${job.answer && html`<h3>Answer</h3>${quoted(job.answer)}`}
    ${isLive(job) ? cancel : ''}
  </div>`;
}

async function transcriptCard(bridge: Bridge, job: Job): Promise<Html | string> {
  const from = Math.max(0, textLength(bridge, job.id, 'log') - TRANSCRIPT.chars);
  const steps: Step[] = [];
  for await (const step of readTranscript(bridge, job, { from })) steps.push(step);
  if (steps.length === 0) return '';
  const items = steps
    .slice(-TRANSCRIPT.steps)
    .map(
      ({ kind, text }) =>
        html`<li class="${kind}"><span>${kind === 'output' ? '' : kind}</span><div>${escapeControls(text)}</div></li>`,
    );
  const cut = html`<p class="muted">This is its end. For all of it, run <code>bridge jobs logs ${shortId(job.id)}</code>.</p>`;
  return html`<div class="card">
    <h2>Transcript</h2>${from > 0 || items.length < steps.length ? cut : ''}<ol class="steps">${items}</ol>
  </div>`;
}

function titleOf({ id, title }: JobRow): string {
  return oneLine(title || shortId(id));
}
