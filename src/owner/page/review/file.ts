// What one file's change is: its facts, its pictures and one part of its lines.
import { html } from 'hono/html';
import { MIB } from '../../../core/base/text/sizes.js';
import { formatCount } from '../../../core/base/text/units.js';
import type { Html } from '../../../core/os/http/page.js';
import { involvesFile } from '../../../core/workspace/changes/compare.js';
import { isOversized } from '../../../core/workspace/changes/diff.js';
import { MAX_FILE_BYTES } from '../../../core/workspace/changes/limits.js';
import { hasSameContent, type Side } from '../../../core/workspace/diff/files.js';
import { isAllCrlf } from '../../../core/workspace/diff/hunks.js';
import { shortId } from '../../jobs/ids.js';
import { linesView } from './lines.js';
import { imageTypeOf, type Reading, type ReviewFile } from './reading.js';
import { type Row, toParts } from './rows.js';

/** `whole` shows the unchanged lines too, and a binary file as text. Parts count from 0. */
export type Showing = { part: number; whole: boolean };

const TYPES = { file: 'a file', symlink: 'a link', directory: 'a folder' };

export function addressOf({ job }: Reading, file: ReviewFile): string {
  return `/jobs/${shortId(job.id)}/files/${file.key}`;
}

export function fileView(reading: Reading, file: ReviewFile, { part, whole }: Showing): Html {
  const { record, patches } = reading;
  const hunks = file.lines || whole ? patches.hunks(file) : undefined;
  const content = whole ? record.read(file, 'after') : undefined;
  const parts = hunks ? toParts(hunks, content) : [];
  const shown = Math.min(part, parts.length - 1);
  const rows = parts[shown];
  const facts = [...factsOf(reading, file), hunks && isAllCrlf(hunks) && 'These lines end in CRLF.'].filter(Boolean);
  const link = (to: Showing, label: string, more: Html | string = ''): Html =>
    html`<a href="${addressOf(reading, file)}?part=${to.part}${to.whole ? '&whole' : ''}" ${more}>${label}</a>`;
  const pager = parts.map((rows, index) =>
    link({ part: index, whole }, labelOf(rows, index), index === shown ? html`aria-current="true"` : ''),
  );
  const other = otherViewOf(reading, file, whole);
  const footer = [
    shown + 1 < parts.length ? link({ part: shown + 1, whole }, `Next part (${shown + 2} of ${parts.length})`) : '',
    other ? link({ part: 0, whole: !whole }, other) : '',
  ].filter(Boolean);
  return html`<div class="diff">${facts.length > 0 ? html`<p>${facts.join(' ')}</p>` : ''}${picturesOf(reading, file)}${
    parts.length > 1 ? html`<p class="parts">From line ${pager}</p>` : ''
  }${rows && linesView(file.name, rows)}${footer.length > 0 ? html`<p class="more">${footer}</p>` : ''}</div>`;
}

/** A part in the middle of a long line has no number of its own. */
function labelOf(rows: Row[], index: number): string {
  const first = rows.find((row) => row.newLine) ?? rows.find((row) => row.oldLine);
  if (!first) return `part ${index + 1}`;
  return `${first.kind === 'removed' ? 'old ' : ''}${(first.newLine ?? first.oldLine)?.toLocaleString('en')}`;
}

function otherViewOf(reading: Reading, file: ReviewFile, whole: boolean): string | undefined {
  if (whole) return file.lines ? 'Only the changes' : 'Hide the text';
  if (!reading.record.isKept(file) || isOversized(file)) return undefined;
  if (!file.lines) return involvesFile(file) ? 'Show as text' : undefined;
  return file.before?.content && file.after?.content ? 'Whole file' : undefined;
}

function factsOf({ record }: Reading, file: ReviewFile): (string | false | undefined)[] {
  const { before, after, lines } = file;
  if (file.protected) return ['Its content is protected.'];
  if (isOversized(file)) return [`It has grown past ${MAX_FILE_BYTES / MIB} MiB, and cannot be shown.`];
  const sizes = [before, after].flatMap((side) => (side?.content ? formatCount(side.content.size, 'byte') : []));
  const type = (after ?? before)?.type;
  const bothSides = before && after;
  return [
    bothSides && before.type !== after.type && `It was ${TYPES[before.type]}, and is now ${TYPES[after.type]}.`,
    bothSides &&
      before.type === after.type &&
      before.mode !== after.mode &&
      `Its permissions change from ${before.mode.toString(8)} to ${after.mode.toString(8)}.`,
    !bothSides && type === 'directory' && 'An empty folder.',
    !bothSides && (after ?? before)?.content?.size === 0 && 'An empty file.',
    type === 'symlink' && 'The text is where the link leads.',
    file.renamedFrom !== undefined && hasSameContent(file) && 'Its content is the same.',
    !lines && sizes.length > 0 && `A binary file of ${[...new Set(sizes)].join(', now ')}.`,
    !record.isKept(file) && !lines && 'Its content is no longer kept.',
  ];
}

/** The bytes go into the page itself, so that no address serves what a job wrote. An image element runs no script. */
function picturesOf({ record }: Reading, file: ReviewFile): Html | string {
  const type = imageTypeOf(file.name);
  if (!type || isOversized(file)) return '';
  const sides: Side[] = hasSameContent(file) ? ['after'] : ['before', 'after'];
  const figures = sides.flatMap((side) => {
    const bytes = file[side]?.type === 'file' ? record.read(file, side) : undefined;
    if (!bytes?.length) return [];
    const source = `data:${type};base64,${bytes.toString('base64')}`;
    return html`<figure class="${side}"><figcaption>${side}</figcaption><img alt="The image ${side} the job" src="${source}"></figure>`;
  });
  return figures.length > 0 ? html`<div class="pictures">${figures}</div>` : '';
}
