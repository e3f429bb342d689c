// Explains why an apply changed nothing, and offers the ways on.
import { lstatSync } from 'node:fs';
import { html } from 'hono/html';
import { attempt } from '../../../core/base/attempt.js';
import { MIB } from '../../../core/base/text/sizes.js';
import { oneLine } from '../../../core/base/text/terminal.js';
import { formatCount } from '../../../core/base/text/units.js';
import type { Html } from '../../../core/os/http/page.js';
import { LiveTree } from '../../../core/workspace/changes/live.js';
import { ancestorsOf, toText } from '../../../core/workspace/changes/names.js';
import { pathsOf } from '../../../core/workspace/diff/files.js';
import { compareTexts, type Hunk } from '../../../core/workspace/diff/hunks.js';
import { APPLY_CONFLICTS, type Conflict, OF_COMMITS } from '../../../core/workspace/drafts/conflicts.js';
import { readReview } from '../../../core/workspace/drafts/layout.js';
import { isBinary, live } from '../../../core/workspace/drafts/version.js';
import { shortId } from '../../jobs/ids.js';
import { linesView } from './lines.js';
import type { Reading, ReviewFile } from './reading.js';
import { type Row, toParts } from './rows.js';

const SHOWN = { conflicts: 50, compared: 5, rows: 40, bytes: MIB };

/** `form` is the apply that was refused, and `chosen` its files. */
export function conflictsView(
  reading: Reading,
  conflicts: Conflict[],
  chosen: ReviewFile[],
  form: URLSearchParams,
): Html {
  const { job, record } = reading;
  const blocked = new Set(conflicts.map(({ path }) => path));
  const isBlocked = (file: ReviewFile): boolean =>
    pathsOf(file).some((path) => [...ancestorsOf(path), path].some((name) => blocked.has(toText(name))));
  const skipped = chosen.filter(isBlocked);
  const others = chosen.length - skipped.length;
  const again = (change: (fields: URLSearchParams) => void, controls: Html): Html => {
    const fields = new URLSearchParams(form);
    change(fields);
    const hidden = [...fields].map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`);
    return html`<form method="post" action="/jobs/${job.id}/apply">${hidden}${controls}</form>`;
  };
  const ways = [
    skipped.length > 0 &&
      others > 0 &&
      again(
        (fields) => {
          for (const { key } of skipped) fields.append('skip', String(key));
        },
        html`<button>Apply the other ${others === 1 ? 'file' : formatCount(others, 'file')}</button>`,
      ),
    conflicts.every(({ reason }) => OF_COMMITS.includes(reason)) &&
      again((fields) => {
        for (const name of ['commit', 'branch']) fields.delete(name);
      }, html`<button>Apply without a commit</button>`),
    conflicts.every(({ reason }) => reason === 'changed_both' || reason === 'not_committable') &&
      !form.has('branch') &&
      readReview(record.home, job.id).head !== undefined &&
      again(
        (fields) => fields.set('branch', `draft/${shortId(job.id)}`),
        html`<button>Put it on a branch</button>
          <p class="muted">That makes draft/${shortId(job.id)} for you to merge with git, and leaves your folder alone.</p>`,
      ),
  ];
  const items = conflicts.slice(0, SHOWN.conflicts).map(({ path, reason }, index) => {
    const file = reason === 'changed_both' && chosen.find((each) => pathsOf(each).map(toText).includes(path));
    const why = html`<p><code>${oneLine(path)}</code> ${APPLY_CONFLICTS[reason]}.${file ? draftsPart(file, path) : ''}</p>`;
    return html`<li>${why}${file && index < SHOWN.compared ? bothEdits(reading, file, path) : ''}</li>`;
  });
  const more = conflicts.length - items.length;
  return html`<p class="notice bad">Nothing was applied, because of ${formatCount(conflicts.length, 'conflict')}.</p>
    <ul class="conflicts">${items}${more > 0 ? html`<li>And ${formatCount(more, 'other')}.</li>` : ''}</ul>
    <div class="ways">${ways.filter(Boolean)}</div>`;
}

/** Says what the draft does at `name`, where that is more than an edit. */
function draftsPart({ name: newName, before, after, renamedFrom }: ReviewFile, name: string): Html | string {
  if (name !== newName) return html` The draft renames it to <code>${oneLine(newName)}</code>.`;
  if (renamedFrom !== undefined) return html` The draft renames <code>${oneLine(toText(renamedFrom))}</code> to it.`;
  if (!after) return ' The draft deletes it.';
  return before ? '' : ' The draft adds it.';
}

/** Both sides are compared with the file as it was when the draft began. `name` may be either name of a rename. */
function bothEdits({ job, record, patches }: Reading, file: ReviewFile, name: string): Html | string {
  const tree = new LiveTree(String(job.workspace));
  const path = name === file.name ? file.path : (file.renamedFrom ?? file.path);
  const size = attempt(() => lstatSync(tree.locate(path)).size);
  if (size === undefined) return html`<p class="muted">It is no longer in your folder.</p>`;
  if (size > SHOWN.bytes || !file.lines) return '';
  const yours = attempt(() => live(tree, path)?.read());
  const base = path === (file.renamedFrom ?? file.path) ? record.read(file, 'before') : Buffer.alloc(0);
  if (!yours || !base || isBinary(yours)) return '';
  const side = (title: string, rows: Row[]): Html | string => {
    if (rows.length === 0) return '';
    const cut = rows.length > SHOWN.rows ? `, its first ${SHOWN.rows} lines` : '';
    return html`<div class="diff"><p>${title}${cut}</p>${linesView(file.name, rows.slice(0, SHOWN.rows))}</div>`;
  };
  const isGone = !file.after || path !== file.path;
  const [own, drafted] = [compareTexts(base, yours), isGone ? [] : (patches.hunks(file) ?? [])];
  return html`${side('Your edit', rowsNear(own, drafted))}${side("The draft's edit", rowsNear(drafted, own))}`;
}

/** Only the hunks that touch one of the other side's, since those are what cannot be merged. */
function rowsNear(hunks: Hunk[], others: Hunk[]): Row[] {
  const endOf = ({ oldStart, lines }: Hunk): number => oldStart + lines.filter((line) => /^[ -]/.test(line)).length;
  const spans = others.map((other) => ({ start: other.oldStart, end: endOf(other) }));
  const near = hunks.filter((hunk) => {
    const ownEnd = endOf(hunk);
    return spans.some(({ start, end }) => start <= ownEnd && hunk.oldStart <= end);
  });
  return toParts(near.length > 0 ? near : hunks)[0] ?? [];
}
