import type { Context } from 'hono';
import { html } from 'hono/html';
import type { ToolsetName } from '../../core/base/config/schema.js';
import { type Html, type Page, prose, renderPage } from '../../core/os/http/page.js';
import { redirectHost } from '../../owner/auth/redirects.js';

export type Choice = { name: ToolsetName; grants: string; chosen: boolean };

export type ConsentForm = { client: string; name: string; redirect: string; choices: Choice[]; signedIn: boolean };

export type Problem = { status?: Page['status']; text: string; advice?: string };

/** What became of a request that the owner has answered. */
export type Standing = 'denied' | 'unused' | 'used' | 'ended';

const STANDINGS: Record<Standing, { title: string; text: string }> = {
  denied: {
    title: 'was denied',
    text: 'This request granted nothing. To allow it after all, connect again in the client.',
  },
  unused: { title: 'is allowed', text: 'It has not fetched its access yet. Continue to finish connecting it.' },
  used: { title: 'is connected', text: 'It has the access that you allowed. `bridge auth revoke` ends that.' },
  ended: { title: 'was allowed', text: 'That sign-in has since ended. To use the client, connect it again.' },
};

export function consentPage(c: Context, form: ConsentForm, problem?: Problem): Promise<Response> {
  const { client, name, redirect, choices, signedIn } = form;
  const { protocol } = new URL(redirect);
  const body = html`<form method="post" class="card">
<h1>Let <bdi>“${name}”</bdi> use this machine?</h1>
${problem && html`<p class="notice bad" role="alert">${prose(problem.text)}</p>`}
<p class="muted">Go on only if you began connecting it just now. A client can give itself any name.</p>
<dl>
<dt>Access goes to</dt><dd><strong>${redirectHost(redirect)}</strong><br><span class="muted">${redirect}</span></dd>
${client.startsWith('https://') && html`<dt>Described by</dt><dd class="muted">${client}</dd>`}
</dl>
${protocol !== 'https:' && html`<p class="notice warn">That is not an HTTPS site, but an app on the device that you are using now.</p>`}
<h2>It will be able to</h2>
${choices.map(checkbox)}
${signedIn && html`<p class="muted">It is signed in already. Once it has connected again, it keeps only what is ticked here.</p>`}
<p class="muted">Outside drafts, the bridge is no sandbox: an agent with a terminal can do what you can, and even a read-only one can read your files. <code>bridge auth revoke</code> ends the access.</p>
<label>Owner password<input type="password" name="password" autocomplete="current-password" required></label>
<div class="actions">
<button class="primary" name="decision" value="allow">Allow</button>
<button name="decision" value="deny" formnovalidate>Deny</button>
</div>
</form>`;
  const formTargets = targetsOf(redirect);
  return renderPage(c, { title: 'Connect a client', body, status: problem?.status, narrow: true, formTargets });
}

export function answeredPage(c: Context, { name, redirect }: ConsentForm, standing: Standing): Promise<Response> {
  const { title, text } = STANDINGS[standing];
  const actions = html`<div class="actions">
<button class="primary" name="decision" value="allow">Continue</button>
<button name="decision" value="deny">Deny</button>
</div>`;
  const body = html`<form method="post" class="card">
<h1><bdi>“${name}”</bdi> ${title}</h1>
<p>${prose(text)}</p>
${standing === 'unused' && actions}
</form>`;
  return renderPage(c, { title: 'Already answered', body, narrow: true, formTargets: targetsOf(redirect) });
}

/** Browsers apply `form-action` to each redirect after the post, and clients redirect on to their own pages. */
function targetsOf(redirect: string): string[] {
  return ['https:', new URL(redirect).protocol];
}

export function failurePage(c: Context, problem: Problem): Promise<Response> {
  return renderPage(c, describeFailure(problem));
}

export function describeFailure({
  status,
  text,
  advice = 'This request granted nothing. Go back to the client, and connect again.',
}: Problem): Page {
  const body = html`<div class="card">
<h1>This sign-in cannot go on</h1>
<p class="notice bad">${prose(text)}</p>
<p>${prose(advice)}</p>
</div>`;
  return { title: 'Sign-in failed', body, status, narrow: true };
}

function checkbox({ name, grants, chosen }: Choice): Html {
  return html`<label class="choice"><input type="checkbox" name="toolset" value="${name}" ${chosen && 'checked'}>
<span>${grants} <span class="badge">${name}</span></span></label>`;
}
