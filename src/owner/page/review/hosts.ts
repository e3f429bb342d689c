// The hosts that a job was refused, each with the way to allow it.
import { isIP } from 'node:net';
import { html } from 'hono/html';
import type { DraftJob } from '../../../core/agents/drafts/job.js';
import { extrasOf } from '../../../core/agents/drafts/settings.js';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { ownerCommand } from '../../../core/base/config/owner-command.js';
import { oneLine } from '../../../core/base/text/terminal.js';
import type { Html } from '../../../core/os/http/page.js';
import { matchHost, readTarget, withoutBrackets } from '../../../core/os/sandbox/hosts.js';

const HTTPS_PORT = 443;

/** The job chose what to ask for. An address, or `localhost`, could open this machine to it, so that takes a command. */
export function mayAllowHere(job: DraftJob, pattern: string): boolean {
  const host = job.report.refusedHosts?.includes(pattern) ? readTarget(pattern, HTTPS_PORT)?.host : undefined;
  return host !== undefined && host !== 'localhost' && !isIP(withoutBrackets(host));
}

export function isAllowed(bridge: Bridge, job: DraftJob, pattern: string): boolean {
  const target = readTarget(pattern, HTTPS_PORT);
  return target !== undefined && matchHost(extrasOf(bridge, job.workspace).hosts, target) !== undefined;
}

export function hostsView(bridge: Bridge, job: DraftJob): Html | string {
  const rows = (job.report.refusedHosts ?? []).map((host) => {
    return html`<li><code>${oneLine(host)}</code>${controlFor(bridge, job, host)}</li>`;
  });
  if (rows.length === 0) return '';
  return html`<form id="hosts" class="card hosts" method="post" action="/jobs/${job.id}/allow">
    <h2>Refused hosts</h2>
    <p class="muted">Allowing one holds for every job in this workspace, and a job can send whatever it reads there.</p>
    <ul>${rows}</ul>
  </form>`;
}

function controlFor(bridge: Bridge, job: DraftJob, host: string): Html {
  if (isAllowed(bridge, job, host)) return html`<span class="badge good">allowed now</span>`;
  if (!bridge.config.ui.allow_approvals || !mayAllowHere(job, host)) {
    const command = ownerCommand(bridge.home, 'workspace', 'allow', job.workspace, host);
    return html`<p class="muted">To allow it, run <code>${oneLine(command)}</code> on your machine.</p>`;
  }
  return html`<button name="host" value="${host}" aria-label="Allow ${oneLine(host)}">Allow</button>`;
}
