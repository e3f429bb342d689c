import type { Context } from 'hono';
import { html } from 'hono/html';
import type { ToolsetName } from '../../core/base/config/schema.js';
import { type Html, type Page, renderPage } from '../../core/os/http/page.js';
import { redirectHost } from '../../owner/auth/redirects.js';

export type Choice = { name: ToolsetName; grants: string; chosen: boolean };

export type ConsentForm = { client: string; name: string; redirect: string; choices: Choice[] };

export type Problem = { status?: Page['status']; text: string };

export function consentPage(c: Context, form: ConsentForm, problem?: Problem): Promise<Response> {
  const { client, name, redirect, choices } = form;
  const { protocol } = new URL(redirect);
  const body = html`<form method="post" class="card">
<h1>Let <bdi>“${name}”</bdi> use this machine?</h1>
<p class="muted">Go on only if you began connecting it just now. A client can give itself any name.</p>
<dl>
<dt>Access goes to</dt><dd><strong>${redirectHost(redirect)}</strong><br><span class="muted">${redirect}</span></dd>
${client.startsWith('https://') && html`<dt>Described by</dt><dd class="muted">${client}</dd>`}
</dl>
${protocol !== 'https:' && html`<p class="notice warn">That is not an HTTPS site, but an app on the device that you are using now.</p>`}
<h2>It will be able to</h2>
${choices.map(checkbox)}
<p class="muted">The bridge is no sandbox: an agent with a terminal can do what you can, and even a read-only one can read your files. <code>bridge auth revoke</code> ends the access.</p>
${problem && html`<p class="notice bad" role="alert">${problem.text}</p>`}
<label>Owner password<input type="password" name="password" autocomplete="current-password" required></label>
<div class="actions">
<button class="primary" name="decision" value="allow">Allow</button>
<button name="decision" value="deny" formnovalidate>Deny</button>
</div>
</form>`;
  // Browsers apply `form-action` to each redirect after the post, and clients redirect on to their own pages.
  const formTargets = ['https:', protocol];
  return renderPage(c, { title: 'Connect a client', body, status: problem?.status, narrow: true, formTargets });
}

export function failurePage(c: Context, problem: Problem): Promise<Response> {
  return renderPage(c, describeFailure(problem));
}

export function describeFailure({ status, text }: Problem): Page {
  const body = html`<div class="card">
<h1>This sign-in cannot go on</h1>
<p class="notice bad">${text}</p>
<p>Nothing was granted. Go back to the client, and connect again.</p>
</div>`;
  return { title: 'Sign-in failed', body, status, narrow: true };
}

function checkbox({ name, grants, chosen }: Choice): Html {
  return html`<label class="choice"><input type="checkbox" name="toolset" value="${name}" ${chosen && 'checked'}>
<span>${grants} <span class="badge">${name}</span></span></label>`;
}
