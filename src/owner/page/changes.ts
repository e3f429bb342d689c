import { html } from 'hono/html';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { clip } from '../../core/base/text/code-points.js';
import { escapeControls } from '../../core/base/text/terminal.js';
import type { Job } from '../../core/jobs/job.js';
import { type JobChanges, undoStateOf } from '../../core/jobs/job-changes.js';
import type { Html } from '../../core/os/http/page.js';
import { shortId } from '../jobs/ids.js';
import { type PatchLine, parsePatch, patchOf } from '../jobs/patch.js';
import { formatTotals, listChangedPaths } from '../jobs/wording.js';
import { pathList } from './parts.js';

const PATCH = { lines: 5000, lineChars: 2000 };

/** Headers that only repeat the file's name, or what the list of files says. */
const REDUNDANT_HEADER = /^(index|---|\+\+\+|new file mode|deleted file mode) /;

export async function changesCard(bridge: Bridge, job: Job, changes: JobChanges): Promise<Html> {
  const undoable = changes.files.length + changes.not_covered.touched > 0 && !changes.overlapped;
  const state = undoStateOf(bridge, job);
  const button = (path: string, label: string): Html =>
    html`<a class="button" href="/jobs/${job.id}/${path}">${label}…</a>`;
  // A partly undone job offers both Undo and Redo.
  const buttons = [
    job.outcome?.undone && state !== 'unfinished' ? '' : button('undo', 'Undo'),
    state ? button('redo', 'Redo') : '',
  ];
  return html`<div class="card">
    <div class="heading">
      <div><h2>Changes</h2><span class="muted">${formatTotals(changes)}</span></div>
      ${undoable ? buttons : ''}
    </div>
    ${pathList(listChangedPaths(changes))}
    ${await patchView(bridge, job)}
  </div>`;
}

export async function patchView(bridge: Bridge, job: Job): Promise<Html | string> {
  const lines: Html[] = [];
  for (const line of parsePatch(await patchOf(bridge, job))) {
    if (lines.length === PATCH.lines) {
      lines.push(html`<div class="note">Cut here. For all of it, run: bridge jobs diff ${shortId(job.id)}</div>`);
      break;
    }
    if (line.kind !== 'header' || !REDUNDANT_HEADER.test(line.text)) lines.push(lineView(line));
  }
  return lines.length > 0 ? html`<div class="patch">${lines}</div>` : '';
}

function lineView({ kind, text }: PatchLine): Html {
  const shown = kind === 'file' ? fileName(text) : text;
  return html`<div class="${kind}">${escapeControls(clip(shown, PATCH.lineChars))}</div>`;
}

/** The patch has no renames, so `diff --git a/NAME b/NAME` is two equal halves, whatever is in NAME. */
function fileName(header: string): string {
  const both = header.slice('diff --git '.length);
  return both.slice(0, (both.length - 1) / 2).replace('a/', '');
}
