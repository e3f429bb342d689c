import { Hono } from 'hono';
import { html } from 'hono/html';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { now } from '../../core/base/clock.js';
import { allowApprovalsCommand } from '../../core/base/config/owner-command.js';
import { BridgeError } from '../../core/base/errors.js';
import { oneLine } from '../../core/base/text/terminal.js';
import { formatDuration } from '../../core/base/text/units.js';
import { type Approval, describeClosing, isOpen, readApproval } from '../../core/jobs/approvals.js';
import { auditJob } from '../../core/jobs/audit.js';
import type { Job } from '../../core/jobs/job.js';
import { readJob } from '../../core/jobs/queries.js';
import type { Html } from '../../core/os/http/page.js';
import { agentTitle } from '../../toolsets/agents.js';
import { answerOnce, blockerOf, describeRequest, type Request, waitingRequests } from '../inbox/inbox.js';
import { waitingDraftJobs } from '../jobs/draft-review.js';
import { shortId } from '../jobs/ids.js';
import { listJobs, toRow } from '../jobs/jobs.js';
import { jobList } from './job-list.js';
import { emptyCard, factList, jobTitle, notice, ownerPage, quoted } from './parts.js';

const RECENT_JOBS = 5;

export function approvalRoutes(bridge: Bridge): Hono {
  return new Hono()
    .get('/', async (c) => {
      const requests = await requestsToShow(bridge, c.req.header('x-shown-requests') ?? '');
      const answered = readApproval(bridge, Number(c.req.query('answered') ?? 0));
      const body = html`<h1>Approvals</h1>${answered && !isOpen(answered) ? receipt(bridge, answered) : ''}
        ${inbox(bridge, requests, await waitingDraftJobs(bridge))}`;
      return ownerPage(c, bridge, { tab: '/', title: 'Approvals', body });
    })
    .post('/approvals/:id{[0-9]+}/:answer{approve|deny}', async (c) => {
      const approval = readApproval(bridge, Number(c.req.param('id')));
      if (!approval) throw new BridgeError('not_found', 'There is no such request.', 'See what is waiting now.');
      const request = await describeRequest(bridge, approval);
      const decision = c.req.param('answer') === 'approve' ? 'approved' : 'denied';
      const repeated = approval.state === decision;
      const allowed = repeated || decision === 'denied' || bridge.config.ui.allow_approvals;
      if (isOpen(approval)) {
        auditJob(bridge, request.job, 'answer_on_page', allowed ? decision : 'refused', { approval_id: approval.id });
      }
      if (!allowed)
        throw new BridgeError(
          'policy_denied',
          'Approving on this page is off.',
          `Run \`${allowApprovalsCommand(bridge.home)}\`.`,
        );
      const job = await answerOnce(bridge, request, decision);
      return c.redirect(decision === 'approved' ? `/jobs/${job.id}` : `/?answered=${approval.id}`, 303);
    });
}

/** The open requests, and the closed ones that `shown` lists because the browser still has them on its screen. */
async function requestsToShow(bridge: Bridge, shown: string): Promise<Request[]> {
  const open = await waitingRequests(bridge);
  const ids = [...new Set(shown.match(/\d+/g)?.map(Number))];
  const closed = ids
    .filter((id) => !open.some(({ approval }) => approval.id === id))
    .flatMap((id) => readApproval(bridge, id) ?? [])
    .map((approval) => describeRequest(bridge, approval));
  return [...open, ...(await Promise.all(closed))].sort((a, b) => a.approval.id - b.approval.id);
}

function receipt(bridge: Bridge, approval: Approval): Html {
  const job = toRow(bridge, readJob(bridge, approval.jobId));
  return html`<p class="notice good">${describeClosing(approval)} <a href="/jobs/${job.id}">${jobTitle(job)}</a></p>`;
}

function inbox(bridge: Bridge, requests: Request[], drafts: Job[]): Html {
  const mayApprove = bridge.config.ui.allow_approvals;
  const off = html`<p class="notice warn">Approving on this page is off. To switch it on, run
    <code>${allowApprovalsCommand(bridge.home)}</code> on your machine.</p>`;
  const cards = requests.map((request) => requestCard(request, mayApprove));
  const above = new Set([...requests.map(({ job }) => job.id), ...drafts.map(({ id }) => id)]);
  const recent = listJobs(bridge, { limit: RECENT_JOBS + above.size })
    .filter(({ id }) => !above.has(id))
    .slice(0, RECENT_JOBS);
  const draftList = html`<h2>Drafts to review</h2>${jobList(drafts.map((job) => toRow(bridge, job)))}`;
  return html`<section id="inbox" data-live>${cards.length > 0 && !mayApprove ? off : ''}${cards}</section>
    <section id="drafts" data-live>
      ${drafts.length > 0 ? draftList : ''}
      ${cards.length + drafts.length === 0 ? emptyCard('Nothing is waiting', 'A new request or draft appears here by itself.') : ''}
    </section>
    <section id="recent" data-live>${recent.length > 0 ? html`<h2>Recent jobs</h2>${jobList(recent)}` : ''}</section>`;
}

function requestCard(request: Request, mayApprove: boolean): Html {
  const { approval, job, facts, prompt } = request;
  const { id, subject, expires } = approval;
  const open = isOpen(approval);
  const command = subject.kind === 'command' ? subject : undefined;
  return html`<article id="request-${id}" class="card request" ${open ? html`data-open-request="${id}"` : ''}>
    <div class="heading">
      <h2>${command ? 'Run this command?' : `Start this ${agentTitle(job.agent)} job?`}</h2>
      <span class="badge ${open ? 'warn' : ''}">${open ? `${formatDuration(expires - now())} left` : 'closed'}</span>
    </div>
    ${factList({ asked_by: job.caller, client: job.client, workspace: job.workspace, ...facts, flagged_as: command?.description })}
    <h3>Prompt</h3>${quoted(prompt)}
    ${command && html`<h3>Command</h3>${quoted(command.command ?? '(not known)')}`}
    ${open ? answerForm(request, mayApprove) : html`<p class="outcome"><strong>${describeClosing(approval)}</strong></p>`}
    <p class="muted"><a href="/jobs/${job.id}">${oneLine(shortId(job.id))}</a></p>
  </article>`;
}

function answerForm(request: Request, mayApprove: boolean): Html {
  const { id } = request.approval;
  const blocker = blockerOf(request);
  return html`${blocker && notice('warn', `This can only be denied. ${blocker}`)}
    <form class="actions" method="post" action="/approvals/${id}/deny">
      ${mayApprove && !blocker ? html`<button class="primary" formaction="/approvals/${id}/approve">Approve</button>` : ''}
      <button class="danger">Deny</button>
    </form>`;
}
