// Reads the form of an apply. It names files by their keys in the job's record, so it can mean only what was listed.
import { html } from 'hono/html';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { BridgeError } from '../../../core/base/errors.js';
import { oneLine } from '../../../core/base/text/terminal.js';
import { formatCount } from '../../../core/base/text/units.js';
import type { Job } from '../../../core/jobs/job.js';
import { toText } from '../../../core/workspace/changes/names.js';
import { pathsOf } from '../../../core/workspace/diff/files.js';
import { type Applied, type ApplyChoice, applyJob, previewApply } from '../../jobs/draft-apply.js';
import { formatBranchResult } from '../../jobs/wording.js';
import { conflictsView } from './conflicts.js';
import type { Outcome } from './decisions.js';
import { openReading, type ReviewFile } from './reading.js';

export async function applyForm(bridge: Bridge, job: Job, form: URLSearchParams): Promise<Outcome> {
  const reading = openReading(bridge, job);
  const chosen = chosenIn(form, reading.files);
  const choice: ApplyChoice = {
    ...(chosen.length < reading.files.length && { paths: chosen.flatMap(pathsOf), exact: true }),
    commit: form.has('commit'),
    branch: form.get('branch') ?? undefined,
    message: form.get('message')?.trim() || undefined,
  };
  const { conflicts } = await previewApply(bridge, job, choice);
  if (conflicts.length > 0) return { done: false, view: conflictsView(reading, conflicts, chosen, form) };
  const applied = await applyJob(bridge, job, choice);
  return { done: true, view: html`<p class="notice good">${oneLine(formatResult(applied, chosen))}</p>` };
}

function chosenIn(form: URLSearchParams, files: ReviewFile[]): ReviewFile[] {
  const [ticked, skipped] = [new Set(form.getAll('file')), new Set(form.getAll('skip'))];
  const listed = new Set(files.map(({ key }) => String(key)));
  if ([...ticked].some((key) => !listed.has(key))) {
    throw new BridgeError('invalid_argument', 'Nothing was applied: the draft has no such file.', 'Reload the page.');
  }
  const chosen = files.filter(({ key }) => (form.has('all') || ticked.has(String(key))) && !skipped.has(String(key)));
  // A draft without files may still take back what was applied earlier.
  if (chosen.length > 0 || files.length === 0) return chosen;
  throw new BridgeError('invalid_argument', 'Nothing was applied, since no file was ticked.', 'Tick one or more.');
}

function formatResult({ steps, commit, branch, withheld, fate }: Applied, chosen: ReviewFile[]): string {
  // The list counts a rename as one file, so this does too.
  const oldNames = new Set(chosen.flatMap(({ renamedFrom }) => (renamedFrom === undefined ? [] : toText(renamedFrom))));
  const files = formatCount(steps.filter(({ path }) => !oldNames.has(path)).length || steps.length, 'file');
  const hash = commit?.slice(0, 12);
  if (branch !== null) return formatBranchResult(branch, files, hash);
  const merged = steps.filter((step) => step.merged).length;
  const lateProtected = chosen.filter(({ name }) => withheld.includes(name)).length;
  return [
    steps.length > 0 ? `Applied ${files}.` : 'No file needed to change.',
    merged > 0 && `Your own edits to ${formatCount(merged, 'file')} were kept.`,
    hash && `Committed as ${hash}.`,
    lateProtected > 0 && `Left out as protected: ${formatCount(lateProtected, 'file')}.`,
    fate.waits && 'The rest waits.',
  ]
    .filter(Boolean)
    .join(' ');
}
