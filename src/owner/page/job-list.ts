// The list of jobs, and finding one in it.
import { basename, dirname } from 'node:path';
import { Hono } from 'hono';
import { html } from 'hono/html';
import { DRAFT } from '../../core/agents/drafts/job.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { now } from '../../core/base/clock.js';
import { BridgeError } from '../../core/base/errors.js';
import { oneLine } from '../../core/base/text/terminal.js';
import { formatDuration } from '../../core/base/text/units.js';
import { pendingApprovals } from '../../core/jobs/approvals.js';
import { waitingDrafts } from '../../core/jobs/fate.js';
import { jobWorkspaces, type Search, searchJobs } from '../../core/jobs/search.js';
import { sweep } from '../../core/jobs/supervisors.js';
import type { Html } from '../../core/os/http/page.js';
import { AGENTS, agentTitle } from '../../toolsets/agents.js';
import { JOB_STATES, type JobRow, toRow } from '../jobs/jobs.js';
import { emptyCard, jobTitle, ownerPage, stateBadge } from './parts.js';

const PAGE_JOBS = 50;
const MAX_SEARCH_CHARS = 100;

/** The value and the label of each choice in a list. */
type Choices = [string, string][];

const STATES: Choices = [
  ['needs_approval', 'Needs approval'],
  ['needs_review', 'Needs review'],
  ...JOB_STATES.filter((state) => state !== 'awaiting_approval').map((state): Choices[0] => [
    state,
    state.charAt(0).toUpperCase() + state.slice(1).replace('_', ' '),
  ]),
];

type Filters = Record<'q' | 'state' | 'agent' | 'workspace', string>;

export function jobListRoutes(bridge: Bridge): Hono {
  return new Hono().get('/jobs', (c) => {
    const { q = '', state = '', agent = '', workspace = '', before } = c.req.query();
    const filters = { q, state, agent, workspace };
    sweep(bridge);
    const search = { ...toSearch(bridge, filters), createdBefore: Number(before) || undefined };
    const jobs = searchJobs(bridge, search, PAGE_JOBS + 1).map((job) => toRow(bridge, job));
    const used = Object.entries(filters).filter(([, value]) => value);
    const older = new URLSearchParams([...used, ['before', String(jobs[PAGE_JOBS - 1]?.created)]]);
    const none =
      used.length > 0
        ? emptyCard('No job matches', 'A search looks only at titles, and needs every word.')
        : emptyCard('No jobs', 'What your clients hand to an agent is listed here.');
    const body = html`<div class="heading"><h1>Jobs</h1>${used.length > 0 ? html`<a href="/jobs">Show all</a>` : ''}</div>
      ${filterForm(bridge, filters)}
      <section id="jobs" data-live>
        ${jobs.length > 0 ? jobList(jobs.slice(0, PAGE_JOBS)) : none}
        ${jobs.length > PAGE_JOBS ? html`<a id="older" href="/jobs?${older}">Older jobs</a>` : ''}
      </section>`;
    return ownerPage(c, bridge, { tab: '/jobs', title: 'Jobs', body });
  });
}

function toSearch(bridge: Bridge, { q, state, agent, workspace }: Filters): Search {
  if (q.length > MAX_SEARCH_CHARS) {
    const message = `A search may have at most ${MAX_SEARCH_CHARS} characters.`;
    throw new BridgeError('invalid_argument', message, 'Search for a few words of the title.');
  }
  return { words: q.match(/[^\s\0]+/g) ?? [], agent, workspace, ...byState(bridge, state) };
}

function byState(bridge: Bridge, name: string): Search {
  if (name === 'needs_approval') return { ids: pendingApprovals(bridge).map(({ jobId }) => jobId) };
  if (name === 'needs_review') return { ids: waitingDrafts(bridge).map(({ latest, draft }) => latest ?? draft) };
  const state = JOB_STATES.find((known) => known === name);
  if (state || name === '') return { state };
  throw new BridgeError('invalid_argument', `No job has the state "${name}".`, 'Choose one in the list of jobs.');
}

function filterForm(bridge: Bridge, filters: Filters): Html {
  const agents = Object.keys({ ...AGENTS, ...bridge.config.jobs.custom_agents }).filter((name) => name !== DRAFT);
  // A narrow list shows only the start of a label, so the folder's own name comes first.
  const workspaces = jobWorkspaces(bridge).map((path): Choices[0] => [path, `${basename(path)} (${dirname(path)})`]);
  const list = (name: keyof Filters, label: string, choices: Choices): Html => {
    const chosen = filters[name];
    const all: Choices = [['', 'Any'], ...choices];
    if (!all.some(([value]) => value === chosen)) all.push([chosen, chosen]);
    const options = all.map(
      ([value, text]) => html`<option value="${value}" ${value === chosen ? 'selected' : ''}>${oneLine(text)}</option>`,
    );
    return html`<div><label for="${name}">${label}</label><select id="${name}" name="${name}">${options}</select></div>`;
  };
  return html`<form class="filters" role="search" action="/jobs">
    ${list('state', 'State', STATES)}
    ${list(
      'agent',
      'Agent',
      agents.map((name) => [name, agentTitle(name)]),
    )}
    ${list('workspace', 'Workspace', workspaces)}
    <div class="search">
      <input type="search" name="q" value="${filters.q}" maxlength="${MAX_SEARCH_CHARS}" aria-label="Search titles" placeholder="Search titles">
      <button>Find</button>
    </div>
  </form>`;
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
