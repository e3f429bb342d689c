// The review on a job's page, and the pages of single files.
import { type Context, Hono } from 'hono';
import { html } from 'hono/html';
import { isDraftJob } from '../../core/agents/drafts/job.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { BridgeError } from '../../core/base/errors.js';
import { oneLine } from '../../core/base/text/terminal.js';
import type { Job } from '../../core/jobs/job.js';
import { type JobChanges, undoStateOf } from '../../core/jobs/job-changes.js';
import type { Html } from '../../core/os/http/page.js';
import { findByPrefix } from '../jobs/ids.js';
import type { JobDetails } from '../jobs/jobs.js';
import { formatDiffTotals, formatTotals, listUncoveredPaths } from '../jobs/wording.js';
import { draftCard } from './drafts.js';
import { ownerPage, pathList } from './parts.js';
import { findOutcome } from './review/decisions.js';
import { fileView } from './review/file.js';
import { reviewCard, type Viewing } from './review/frame.js';
import { hostsView } from './review/hosts.js';
import { fileList, nameView, remarksView } from './review/list.js';
import { openReading } from './review/reading.js';

export function fileRoutes(bridge: Bridge): Hono {
  return new Hono().get('/jobs/:id/files/:key{[0-9]+}', async (c) => {
    const job = findByPrefix(bridge, c.req.param('id'));
    const reading = openReading(bridge, job);
    const file = reading.files.find(({ key }) => key === Number(c.req.param('key')));
    if (!file) throw new BridgeError('not_found', 'The job changed no such file.', "See the job's page.");
    const diff = fileView(reading, file, { part: countIn(c, 'part'), whole: c.req.query('whole') !== undefined });
    // The script asks for the diff alone.
    if (c.req.query('bare') !== undefined) return c.text(String(await diff), 200, { 'cache-control': 'no-store' });
    const body = html`<p><a href="/jobs/${job.id}#review">All files</a></p>
      <div class="card review"><h1 class="name">${nameView(file)}</h1>${remarksView(file)}${diff}</div>`;
    return ownerPage(c, bridge, { tab: '/jobs', title: oneLine(file.name), body });
  });
}

/** The refused hosts, the changed files, and what the owner can do about them. */
export function reviewView(c: Context, bridge: Bridge, job: Job, { changes, draft }: JobDetails): Html {
  const viewing = { first: countIn(c, 'files'), outcome: findOutcome(bridge, job, countIn(c, 'outcome')) };
  const card = isDraftJob(job)
    ? draft && draftCard(bridge, job, draft, viewing)
    : changes && changesCard(bridge, job, changes, viewing);
  return html`${isDraftJob(job) ? hostsView(bridge, job) : ''}${card}`;
}

function changesCard(bridge: Bridge, job: Job, changes: JobChanges, viewing: Viewing): Html {
  const reading = openReading(bridge, job);
  const undoable = changes.files.length + changes.not_covered.touched > 0 && !changes.overlapped;
  const state = undoStateOf(bridge, job);
  const button = (path: string, label: string): Html =>
    html`<a class="button" href="/jobs/${job.id}/${path}">${label}…</a>`;
  // A partly undone job offers both Undo and Redo.
  const buttons = [
    job.outcome?.undone && state !== 'unfinished' ? '' : button('undo', 'Undo'),
    state ? button('redo', 'Redo') : '',
  ];
  const uncovered = listUncoveredPaths(changes);
  return reviewCard(job, viewing, {
    title: 'Changes',
    totals: formatTotals(changes, reading.files.length > 0 ? formatDiffTotals(reading.files) : undefined),
    buttons: undoable ? html`${buttons}` : '',
    body: html`${fileList(reading, viewing.first)}
      ${uncovered.length > 0 ? html`<div class="aside"><h3>Not on record</h3>${pathList(uncovered)}</div>` : ''}`,
  });
}

function countIn(c: Context, name: string): number {
  const text = c.req.query(name) ?? '';
  return /^\d{1,15}$/.test(text) ? Number(text) : 0;
}
