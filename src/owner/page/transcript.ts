import { html } from 'hono/html';
import type { Step } from '../../core/agents/steps.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { escapeControls } from '../../core/base/text/terminal.js';
import { isLive, type Job } from '../../core/jobs/job.js';
import { textLength } from '../../core/jobs/texts.js';
import type { Html } from '../../core/os/http/page.js';
import { shortId } from '../jobs/ids.js';
import { readTranscript } from '../jobs/transcript.js';

const TRANSCRIPT = { chars: 2_000_000, steps: 300 };

/** While the job runs, the box keeps to its end, unless the reader has scrolled back. */
export async function transcriptCard(bridge: Bridge, job: Job): Promise<Html | string> {
  const from = Math.max(0, textLength(bridge, job.id, 'log') - TRANSCRIPT.chars);
  const steps: Step[] = [];
  for await (const step of readTranscript(bridge, job, { from })) steps.push(step);
  if (steps.length === 0) return '';
  const skipped = Math.max(0, steps.length - TRANSCRIPT.steps);
  const items = steps.slice(skipped).map((step, index) => stepItem(step, skipped + index));
  const cut = html`<p class="muted">This is its end. For all of it, run <code>bridge jobs logs ${shortId(job.id)}</code>.</p>`;
  return html`<div class="card">
    <h2>Transcript</h2>${from > 0 || skipped > 0 ? cut : ''}
    <ol class="steps" tabindex="0" aria-label="Transcript" ${isLive(job) ? 'data-follow' : ''}>${items}</ol>
  </div>`;
}

function stepItem({ kind, text }: Step, number: number): Html {
  return html`<li id="step-${number}" class="${kind}"><span>${kind === 'output' ? '' : kind}</span><div>${escapeControls(text)}</div></li>`;
}
