// The list of jobs, and finding one in it.
import { Hono } from 'hono';
import { html } from 'hono/html';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { now } from '../../core/base/clock.js';
import { oneLine } from '../../core/base/text/terminal.js';
import { formatDuration } from '../../core/base/text/units.js';
import type { Html } from '../../core/os/http/page.js';
import { agentTitle } from '../../toolsets/agents.js';
import { type JobRow, listJobs } from '../jobs/jobs.js';
import { emptyCard, jobTitle, ownerPage, stateBadge } from './parts.js';

const PAGE_JOBS = 50;

export function jobListRoutes(bridge: Bridge): Hono {
  return new Hono().get('/jobs', (c) => {
    const jobs = listJobs(bridge, { limit: PAGE_JOBS, before: Number(c.req.query('before')) || undefined });
    const last = jobs[PAGE_JOBS - 1];
    const body = html`<h1>Jobs</h1><section id="jobs" data-live>
        ${jobs.length > 0 ? jobList(jobs) : emptyCard('No jobs', 'What your clients hand to an agent is listed here.')}
        ${last && html`<a href="/jobs?before=${last.created}">Older jobs</a>`}
      </section>`;
    return ownerPage(c, bridge, { tab: '/jobs', title: 'Jobs', body });
  });
}

export function jobList(jobs: JobRow[]): Html {
  const rows = jobs.map(
    (job) => html`<a href="/jobs/${job.id}">
      <span class="title">${jobTitle(job)}</span>${stateBadge(job)}
      <span class="muted">${agentTitle(job.agent)} · <bdi>${oneLine(job.caller)}</bdi> · ${formatDuration(now() - job.created)} ago</span>
    </a>`,
  );
  return html`<div class="card rows">${rows}</div>`;
}
