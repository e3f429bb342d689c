// The list of a job's files. Each row is a link to the file's diff, which the script opens in place.
import { html } from 'hono/html';
import { oneLine } from '../../../core/base/text/terminal.js';
import type { Html } from '../../../core/os/http/page.js';
import { kindOf } from '../../../core/workspace/changes/compare.js';
import { toText } from '../../../core/workspace/changes/names.js';
import { NOTE_KINDS } from '../../../core/workspace/drafts/notes.js';
import { addressOf, fileView } from './file.js';
import { type AppliedFiles, FILES_A_PAGE, GROUPS, imageTypeOf, type Reading, type ReviewFile } from './reading.js';
import { toParts } from './rows.js';

/** What starts open, on a page of at most that many files. The rest is a tap away. */
const OPEN = { files: 50, rows: 100, chars: 6000 };
const FILTER_FROM_FILES = 10;

/** With `ticks`, each file has a box named `file`. Those that are `applied` say so, and start folded. */
type Marks = { ticks?: boolean; applied?: AppliedFiles };

/** One page of files, from the one at `first`. */
export function fileList(reading: Reading, first: number, marks: Marks = {}): Html | string {
  const files = reading.files.slice(first, first + FILES_A_PAGE);
  if (files.length === 0) return '';
  const { ticks, applied } = marks;
  const open = chooseOpen(
    reading,
    files.filter((file) => !applied?.files.has(file)),
  );
  const headed = files.some(({ group }) => group !== 'plain');
  const groups = Object.entries(GROUPS).map(([group, heading]) => {
    const rows = files.filter((file) => file.group === group).map((file) => row(reading, file, marks, open.has(file)));
    if (rows.length === 0) return '';
    const title = group === 'plain' && files[0]?.group === 'plain' ? '' : html`<h3>${heading}</h3>`;
    return html`${headed ? title : ''}<ul class="files ${group}">${rows}</ul>`;
  });
  const finds = files.length >= FILTER_FROM_FILES;
  const tools = html`<div class="tools">
    ${ticks ? html`<label class="tick"><input type="checkbox" id="tick-all" checked aria-label="All files">${finds ? '' : 'All files'}</label>` : ''}
    ${finds ? html`<input type="search" id="find-file" aria-label="Find a file" placeholder="Find a file">` : ''}
    <button type="button" class="plain" data-unfold="true">Open all</button>
    <button type="button" class="plain" data-unfold="false">Fold all</button>
  </div>`;
  return html`${pager(reading, first)}${files.length > 1 ? tools : ''}${groups}`;
}

export function nameView(file: ReviewFile): Html {
  const name = oneLine(file.name) + ((file.after ?? file.before)?.type === 'directory' ? '/' : '');
  const cut = name.lastIndexOf('/', name.length - 2) + 1;
  return cut > 0 ? html`<i>${name.slice(0, cut)}</i><wbr>${name.slice(cut)}` : html`${name}`;
}

/** A rename's old name, and why the file should be read with care. */
export function remarksView({ renamedFrom, notes }: ReviewFile): Html {
  const from = renamedFrom === undefined ? '' : html`<p class="from">was ${oneLine(toText(renamedFrom))}</p>`;
  const cautions = notes.map(({ kind, detail }) => `It ${NOTE_KINDS[kind]}${detail ? `: ${oneLine(detail)}` : ''}.`);
  return html`${from}${cautions.length > 0 ? html`<p class="caution">${cautions.join(' ')}</p>` : ''}`;
}

/** Written without white space, which would add up over 500 rows. */
function row(reading: Reading, file: ReviewFile, { ticks, applied }: Marks, open: boolean): Html {
  const id = `f${file.key}`;
  const checked = applied?.startUnticked && applied.files.has(file) ? '' : 'checked';
  const tick = html`<label class="tick"><input type="checkbox" name="file" value="${file.key}" ${checked} aria-labelledby="${id}"></label>`;
  const link = html`<a id="${id}" href="${addressOf(reading, file)}" aria-expanded="${String(open)}"><span>${nameView(file)}</span>${applied?.files.has(file) ? html`<small> <ins>applied</ins></small>` : countsView(file)}</a>`;
  const diff = open ? fileView(reading, file, { part: 0, whole: false }) : '';
  return html`<li><div>${ticks ? tick : ''}${link}</div>${remarksView(file)}${diff}</li>`;
}

function countsView(file: ReviewFile): Html {
  const { before, after, lines, renamedFrom } = file;
  const words = { added: 'new', deleted: 'deleted', changed: '' };
  const word = [
    renamedFrom === undefined ? words[kindOf(before, after)] : 'renamed',
    before && after && before.mode !== after.mode && 'mode',
    file.protected
      ? 'protected'
      : !lines && (after ?? before)?.content && (imageTypeOf(file.name) ? 'image' : 'binary'),
  ].filter(Boolean);
  const added = lines?.added ? html` <ins>+${lines.added.toLocaleString('en')}</ins>` : '';
  const removed = lines?.removed ? html` <del>−${lines.removed.toLocaleString('en')}</del>` : '';
  return html`<small> ${word.join(', ')}${added}${removed}</small>`;
}

function chooseOpen({ patches }: Reading, files: ReviewFile[]): Set<ReviewFile> {
  const open = new Set<ReviewFile>();
  const room = { ...OPEN };
  for (const file of files.length > OPEN.files ? [] : files) {
    const changed = file.lines ? file.lines.added + file.lines.removed : 0;
    if (file.group === 'generated' || !file.after || imageTypeOf(file.name)) continue;
    if (changed === 0 || changed > room.rows) continue;
    const rows = toParts(patches.hunks(file) ?? []).flat();
    const chars = rows.reduce((sum, { text }) => sum + text.length, 0);
    if (rows.length === 0 || rows.length > room.rows || chars > room.chars) continue;
    room.rows -= rows.length;
    room.chars -= chars;
    open.add(file);
  }
  return open;
}

function pager({ job, files }: Reading, first: number): Html | string {
  if (files.length <= FILES_A_PAGE) return '';
  const links = Array.from({ length: Math.ceil(files.length / FILES_A_PAGE) }, (_, page) => {
    const from = page * FILES_A_PAGE;
    const label = `${from + 1}–${Math.min(from + FILES_A_PAGE, files.length)}`;
    return html`<a href="/jobs/${job.id}?files=${from}#review" ${from === first ? html`aria-current="true"` : ''}>${label}</a>`;
  });
  return html`<p class="parts">Files ${links}</p>`;
}
