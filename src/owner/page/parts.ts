// The frame around every page, and the pieces that pages share.
import type { Context } from 'hono';
import { html } from 'hono/html';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import type { BridgeError } from '../../core/base/errors.js';
import { escapeControls, oneLine } from '../../core/base/text/terminal.js';
import { formatTime } from '../../core/base/text/units.js';
import { pendingApprovals } from '../../core/jobs/approvals.js';
import { waitingDrafts } from '../../core/jobs/fate.js';
import type { JobState } from '../../core/jobs/job.js';
import { type Html, prose, renderPage } from '../../core/os/http/page.js';
import { shortId } from '../jobs/ids.js';
import { type JobRow, standingOf } from '../jobs/jobs.js';
import type { PathLine } from '../jobs/wording.js';
import { LIVE_SCRIPT } from './live-script.js';
import { REVIEW_SCRIPT } from './review/script.js';
import { REVIEW_STYLE } from './review/style.js';
import { STYLE } from './style.js';

type Tab = '/' | '/jobs' | '/clients';

const TONES: Partial<Record<JobState, string>> = {
  running: 'active',
  queued: 'active',
  completed: 'good',
  unknown: 'warn',
  failed: 'bad',
  timed_out: 'bad',
};

export function ownerPage(
  c: Context,
  bridge: Bridge,
  page: { tab: Tab; title: string; body: Html },
): Promise<Response> {
  const waiting = pendingApprovals(bridge).length + waitingDrafts(bridge).length;
  const link = (tab: Tab, label: Html | string): Html =>
    html`<a href="${tab}" ${tab === page.tab ? html`aria-current="page"` : ''}>${label}</a>`;
  const nav = html`${link('/', html`Approvals <span id="waiting" class="count" data-live>${waiting || ''}</span>`)}
    ${link('/jobs', 'Jobs')} ${link('/clients', 'Clients')}
    <form method="post" action="/sign-out"><button class="plain">Sign out</button></form>`;
  // The answer to a form cannot be asked for again.
  const refresh = c.req.method === 'GET' ? 'page' : 'frame';
  const body = html`<p id="banner" class="warn" role="status" data-refresh="${refresh}"></p>${page.body}`;
  const title = waiting > 0 ? `(${waiting}) ${page.title}` : page.title;
  return renderPage(c, { title, body, nav, style: STYLE + REVIEW_STYLE, script: LIVE_SCRIPT + REVIEW_SCRIPT });
}

export async function formField(c: Context, name: string): Promise<string> {
  const value = (await c.req.parseBody())[name];
  return typeof value === 'string' ? value : '';
}

/** Shows untrusted text. `html` escapes markup, and `escapeControls` the characters that hide or reorder text. */
export function quoted(text: string): Html {
  // A browser drops the newline that follows <pre>.
  return html`<pre>\n${escapeControls(text)}</pre>`;
}

/** The page's script rewrites it for the browser's own time zone. */
export function timeTag(unixSeconds: number): Html {
  return html`<time datetime="${new Date(unixSeconds * 1000).toISOString()}">${formatTime(unixSeconds)}</time>`;
}

export function factList(facts: Record<string, Html | string | null | undefined>): Html {
  const rows = Object.entries(facts).map(([name, value]) =>
    value ? html`<dt>${name.replaceAll('_', ' ')}</dt><dd>${isMarkup(value) ? value : oneLine(value)}</dd>` : '',
  );
  return html`<dl>${rows}</dl>`;
}

function isMarkup(value: Html | string): value is Html {
  return typeof value !== 'string';
}

export function jobTitle({ id, title }: JobRow): string {
  return oneLine(title || shortId(id));
}

export function stateBadge(job: JobRow): Html {
  const tone = job.needs_approval || job.fate === 'waiting' ? 'warn' : job.undone ? '' : TONES[job.state];
  return html`<span class="badge ${tone}">${standingOf(job)}</span>`;
}

export function notice(tone: 'good' | 'warn' | 'bad', text: string): Html {
  return html`<p class="notice ${tone}">${prose(oneLine(text))}</p>`;
}

export function emptyCard(title: string, hint: string): Html {
  return html`<div class="card empty"><strong>${title}</strong><p class="muted">${hint}</p></div>`;
}

export function failureCard({ message, action }: BridgeError): Html {
  return html`<div class="card">
    <h1>Not done</h1>${notice('bad', message)}<p>${prose(oneLine(action))}</p><p><a href="/">Back to approvals</a></p>
  </div>`;
}

export function pathList(paths: PathLine[]): Html {
  const items = paths.map(
    ({ what, path, remark }) =>
      html`<li><span class="what ${what}">${what}</span><code>${oneLine(path)}</code><span class="muted">${oneLine(remark)}</span></li>`,
  );
  return html`<ul class="paths">${items}</ul>`;
}
