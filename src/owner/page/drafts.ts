// A draft's review, and the owner's decisions on it.
import { type Context, Hono } from 'hono';
import { html } from 'hono/html';
import type { DraftJob } from '../../core/agents/drafts/job.js';
import { draftIntake } from '../../core/agents/drafts/submit.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { allowApprovalsCommand, ownerCommand } from '../../core/base/config/owner-command.js';
import { BridgeError } from '../../core/base/errors.js';
import { oneLine } from '../../core/base/text/terminal.js';
import { formatCount } from '../../core/base/text/units.js';
import { auditJob } from '../../core/jobs/audit.js';
import { isLive } from '../../core/jobs/job.js';
import { changesOf } from '../../core/jobs/job-changes.js';
import { submitJob } from '../../core/jobs/submit.js';
import type { Html } from '../../core/os/http/page.js';
import { listApplies } from '../../core/workspace/drafts/applied.js';
import { laterJobs } from '../jobs/draft-apply.js';
import { discardJob } from '../jobs/draft-close.js';
import { type DraftReview, listDropped, listReviewPaths } from '../jobs/draft-review.js';
import { requireDraft } from '../jobs/draft-turn.js';
import { findByPrefix } from '../jobs/ids.js';
import { formatDiffTotals, type PathLine } from '../jobs/wording.js';
import { allowHosts } from '../setup/extras.js';
import { notice, pathList } from './parts.js';
import { applyForm } from './review/apply.js';
import { decideOnce, type Outcome, remember } from './review/decisions.js';
import { applyBar, choicesFor, discardForm, followUpForm, switchedOff } from './review/forms.js';
import { reviewCard, type Viewing } from './review/frame.js';
import { isAllowed, mayAllowHere } from './review/hosts.js';
import { fileList } from './review/list.js';
import { findApplied, openReading } from './review/reading.js';

const SHOWN_OMITTED = 50;

type Decision = (bridge: Bridge, job: DraftJob, form: URLSearchParams) => Promise<Outcome>;

export function draftRoutes(bridge: Bridge): Hono {
  const app = new Hono();
  for (const [action, decide] of Object.entries<Decision>({ apply: applyForm, 'follow-up': followUp, discard })) {
    app.post(`/jobs/:id/${action}`, async (c) => {
      const job = requireDraft(findByPrefix(bridge, c.req.param('id')));
      if (action !== 'discard') checkSwitch(bridge, job, action);
      const form = await formOf(c);
      const asked = { request: [action, ...form], seen: form.get('seen') ?? '' };
      // A refusal is shown beside the form, where what was typed and ticked can be sent again.
      const address = await decideOnce(bridge, job, asked, () => decide(bridge, job, form)).catch((error: unknown) => {
        if (!(error instanceof BridgeError)) throw error;
        return remember(bridge, job, { done: false, view: notice('bad', `${error.message} ${error.action}`) });
      });
      return c.redirect(address, 303);
    });
  }
  return app.post('/jobs/:id/allow', async (c) => {
    const job = requireDraft(findByPrefix(bridge, c.req.param('id')));
    checkSwitch(bridge, job, 'allow');
    allow(bridge, job, (await formOf(c)).get('host') ?? '');
    return c.redirect(`/jobs/${job.id}#hosts`, 303);
  });
}

export function draftCard(bridge: Bridge, job: DraftJob, review: DraftReview, viewing: Viewing): Html | undefined {
  if (!changesOf(bridge, job)) return undefined;
  const reading = openReading(bridge, job);
  const choices = choicesFor(job, review);
  const isOn = bridge.config.ui.allow_approvals;
  const applies = choices.includes('apply');
  const undoable = listApplies(bridge.home, review.id).length > 0;
  const applied = review.state === 'partly_applied' ? findApplied(bridge, reading, review.id) : undefined;
  const totals = reading.files.length > 0 ? formatDiffTotals(reading.files) : 'No file changed';
  return reviewCard(job, viewing, {
    title: 'Changes in the draft',
    totals: job.id === review.id ? totals : `${totals}, counted from the draft's start`,
    buttons: undoable ? html`<a class="button" href="/jobs/${job.id}/undo">Undo…</a>` : '',
    body: html`${followUpLink(bridge, job)}${applies && !isOn ? switchedOff(bridge, job) : ''}${takenBack(bridge, job)}
      <form id="choose" method="post" action="/jobs/${job.id}/apply">
        ${fileList(reading, viewing.first, { ticks: true, applied })}${omitted(review)}
        <div id="apply-bar">${applies && isOn ? applyBar(bridge, job, reading) : ''}</div>
      </form>
      <div id="other-choices">${choices.includes('follow_up') && isOn ? followUpForm(bridge, job) : ''}${
        choices.includes('discard') ? discardForm(bridge, job, review) : ''
      }</div>`,
  });
}

function followUpLink(bridge: Bridge, job: DraftJob): Html | string {
  const [newest] = laterJobs(bridge, job);
  if (!newest) return '';
  return html`<p><a href="/jobs/${newest.id}">${isLive(newest) ? 'Watch the follow-up' : 'See the newest follow-up'}</a></p>`;
}

/** An apply of all files writes these too, so every one is named. */
function takenBack(bridge: Bridge, job: DraftJob): Html | string {
  const paths = listDropped(bridge, job).map((path): PathLine => ({ what: 'restore', path, remark: '' }));
  if (paths.length === 0) return '';
  return html`<h3>Applying all files also takes back what you applied here earlier</h3>${pathList(paths)}`;
}

function omitted(review: DraftReview): Html[] {
  return listReviewPaths({ ...review, notes: [] }).map(([heading, paths]) => {
    const more = paths.length - SHOWN_OMITTED;
    return html`<div class="aside"><h3>${heading}</h3>${pathList(paths.slice(0, SHOWN_OMITTED))}
      ${more > 0 ? html`<p class="muted">And ${formatCount(more, 'more path')}.</p>` : ''}</div>`;
  });
}

async function followUp(bridge: Bridge, { id, spec }: DraftJob, form: URLSearchParams): Promise<Outcome> {
  const prompt = typedIn(form, 'prompt');
  if (!prompt) throw new BridgeError('invalid_argument', 'No follow-up was started.', 'Type what should change.');
  const asBefore = { agent: null, workspace: null, mode: null, title: null, model: null, effort: null };
  // Codex's own tools start drafts without any chosen agent, so such a draft goes on under Codex's policy too.
  const codexPolicy = (spec.agent === 'codex' && !bridge.config.jobs.agents.includes('codex')) || undefined;
  const submission = { ...asBefore, prompt, followUp: id, caller: 'owner', requestId: null, codexPolicy };
  return { done: true, nextJob: (await submitJob(bridge, draftIntake, submission)).job.id };
}

async function discard(bridge: Bridge, job: DraftJob, form: URLSearchParams): Promise<Outcome> {
  const { state } = await discardJob(bridge, job, { reason: typedIn(form, 'reason') || undefined, asShown: true });
  const said = state === 'discarded' ? 'Discarded the draft.' : 'Discarded the rest. What you applied stays.';
  return { done: true, view: notice('good', said) };
}

function allow(bridge: Bridge, job: DraftJob, host: string): void {
  if (!mayAllowHere(job, host)) {
    const message = `This page allows only names that the job was refused, and ${oneLine(host)} is not one.`;
    const command = ownerCommand(bridge.home, 'workspace', 'allow', job.workspace, 'HOST');
    throw new BridgeError('policy_denied', message, `Run \`${command}\`.`);
  }
  if (isAllowed(bridge, job, host)) return;
  allowHosts(bridge, job.workspace, [host]);
  auditJob(bridge, job, 'allow_host', 'allowed', { host, workspace: job.workspace, ...bridge.owner });
}

/** What gives a job's work more reach needs the same switch as an approval. Discard and undo only take away. */
function checkSwitch(bridge: Bridge, job: DraftJob, action: string): void {
  if (bridge.config.ui.allow_approvals) return;
  auditJob(bridge, job, 'answer_on_page', 'refused', { action });
  const command = allowApprovalsCommand(bridge.home);
  throw new BridgeError(
    'policy_denied',
    'Nothing was done, since approving on this page is off.',
    `Run \`${command}\`.`,
  );
}

async function formOf(c: Context): Promise<URLSearchParams> {
  const fields = Object.entries(await c.req.parseBody({ all: true }));
  return new URLSearchParams(
    fields.flatMap(([name, values]) => [values].flat().map((value): [string, string] => [name, String(value)])),
  );
}

/** A browser sends each line break as CRLF. */
function typedIn(form: URLSearchParams, name: string): string {
  return (form.get(name) ?? '').replaceAll('\r\n', '\n').trim();
}
