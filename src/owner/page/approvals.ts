import { Hono } from 'hono';
import { html } from 'hono/html';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { now } from '../../core/base/clock.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { BridgeError } from '../../core/base/errors.js';
import { oneLine } from '../../core/base/text/terminal.js';
import { formatDuration } from '../../core/base/text/units.js';
import { readApproval } from '../../core/jobs/approvals.js';
import { auditJob } from '../../core/jobs/audit.js';
import type { Job } from '../../core/jobs/job.js';
import type { Html } from '../../core/os/http/page.js';
import { agentTitle } from '../../toolsets/agents.js';
import { answerRequest, blockerOf, describeRequest, type Request, waitingRequests } from '../inbox/inbox.js';
import { waitingDraftJobs } from '../jobs/draft-review.js';
import { shortId } from '../jobs/ids.js';
import { listJobs, toRow } from '../jobs/jobs.js';
import { jobList } from './jobs.js';
import { emptyCard, factList, notice, ownerPage, quoted } from './parts.js';

const RECENT_JOBS = 5;

export function approvalRoutes(bridge: Bridge): Hono {
  return new Hono()
    .get('/', async (c) => {
      const body = approvalsPage(bridge, await waitingRequests(bridge), await waitingDraftJobs(bridge));
      return ownerPage(c, bridge, { tab: '/', title: 'Approvals', body });
    })
    .post('/approvals/:id{[0-9]+}/:answer{approve|deny}', async (c) => {
      const approval = readApproval(bridge, Number(c.req.param('id')));
      if (!approval) throw new BridgeError('not_found', 'There is no such request.', 'See what is waiting now.');
      const request = await describeRequest(bridge, approval);
      const decision = c.req.param('answer') === 'approve' ? 'approved' : 'denied';
      const allowed = decision === 'denied' || bridge.config.ui.allow_approvals;
      auditJob(bridge, request.job, 'answer_on_page', allowed ? decision : 'refused', { approval_id: approval.id });
      if (!allowed)
        throw new BridgeError('policy_denied', 'Approving on this page is off.', `Run \`${switchOn(bridge)}\`.`);
      const job = await answerRequest(bridge, request, decision);
      return c.redirect(decision === 'approved' ? `/jobs/${job.id}` : '/', 303);
    });
}

function approvalsPage(bridge: Bridge, requests: Request[], drafts: Job[]): Html {
  const mayApprove = bridge.config.ui.allow_approvals;
  const off = html`<p class="notice warn">Approving on this page is off. To switch it on, run
    <code>${switchOn(bridge)}</code> on your machine.</p>`;
  const cards = requests.map((request) => requestCard(request, mayApprove));
  const recent = listJobs(bridge, { limit: RECENT_JOBS + requests.length + drafts.length }).filter(
    (job) => !job.needs_approval && !drafts.some(({ id }) => id === job.id),
  );
  const draftList = html`<h2>Drafts to review</h2>${jobList(drafts.map((job) => toRow(bridge, job)))}`;
  return html`<h1>Approvals</h1>
    <section id="inbox" data-requests="${requests.map(({ approval }) => approval.id).join()}">
      ${cards.length > 0 && !mayApprove ? off : ''}
      ${cards}
    </section>
    <section id="drafts" data-live>
      ${drafts.length > 0 ? draftList : ''}
      ${cards.length + drafts.length === 0 ? emptyCard('Nothing is waiting', 'A new request or draft appears here by itself.') : ''}
    </section>
    <section id="recent" data-live>${recent.length > 0 ? html`<h2>Recent jobs</h2>${jobList(recent)}` : ''}</section>`;
}

function requestCard(request: Request, mayApprove: boolean): Html {
  const { approval, job, facts, prompt } = request;
  const { id, subject, expires } = approval;
  const blocker = blockerOf(request);
  const command = subject.kind === 'command' ? subject : undefined;
  return html`<article class="card request">
    <div class="heading">
      <h2>${command ? 'Run this command?' : `Start this ${agentTitle(job.agent)} job?`}</h2>
      <span class="badge warn" id="left-${id}" data-live>${formatDuration(expires - now())} left</span>
    </div>
    ${factList({ asked_by: job.caller, client: job.client, workspace: job.workspace, ...facts, flagged_as: command?.description })}
    <h3>Prompt</h3>${quoted(prompt)}
    ${command && html`<h3>Command</h3>${quoted(command.command ?? '(not known)')}`}
    ${blocker && notice('warn', `This can only be denied. ${blocker}`)}
    <form class="actions" method="post" action="/approvals/${id}/deny">
      ${mayApprove && !blocker ? html`<button class="primary" formaction="/approvals/${id}/approve">Approve</button>` : ''}
      <button class="danger">Deny</button>
    </form>
    <p class="muted"><a href="/jobs/${job.id}">${oneLine(shortId(job.id))}</a></p>
  </article>`;
}

function switchOn({ home }: Bridge): string {
  return ownerCommand(home, 'config', 'set', 'ui.allow_approvals', 'true');
}
