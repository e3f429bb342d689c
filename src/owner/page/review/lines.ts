// The rows of a diff as HTML.
import { html } from 'hono/html';
import { escapeControls } from '../../../core/base/text/terminal.js';
import { formatCount } from '../../../core/base/text/units.js';
import type { Html } from '../../../core/os/http/page.js';
import { type Piece, piecesOf, type Row } from './rows.js';
import { colourRows } from './syntax.js';

/** Characters that would show as nothing, or reorder the text. Joiners are ordinary in emoji and in some scripts. */
const HIDDEN = /((?!\t|\u200c|\u200d|\ufe0f)[\p{Cc}\p{Default_Ignorable_Code_Point}\u2028\u2029])/u;
/** Where they are the change, joiners and the spaces that pass for a plain one are spelt out too. */
const HIDDEN_IN_CHANGE = /((?![\t ])[\p{Cc}\p{Default_Ignorable_Code_Point}\p{Z}])/u;
const NAMES: Record<string, string> = { '\r': 'CR', '\0': 'NUL', '\ufeff': 'BOM' };

export function linesView(path: string, rows: Row[]): Html {
  const colours = colourRows(path, rows);
  const digits = String(Math.max(...rows.map((row) => Math.max(row.oldLine ?? 0, row.newLine ?? 0)))).length;
  return html`<div class="lines${digits > 3 ? ' many' : ''}">${rows.map((row) => rowView(row, colours.get(row)))}</div>`;
}

function rowView(row: Row, colours: string[] = []): Html {
  const { kind, text, oldLine, newLine } = row;
  if (kind === 'hunk' || kind === 'note') return html`<div class="${kind}">${escapeControls(text)}</div>`;
  let start = 0;
  const code = piecesOf(row).map((piece) => {
    start += piece.text.length;
    return pieceView(piece, colours.slice(start - piece.text.length, start));
  });
  return html`<div class="${kind}"><i>${oldLine}</i><i>${newLine}</i><code>${code}</code></div>`;
}

function pieceView({ text, changed, skipped }: Piece, colours: string[]): Html {
  if (skipped) return html`<em>${formatCount(skipped, 'unchanged character')}</em>`;
  const runs: Html[] = [];
  for (let start = 0, end = 1; start < text.length; end++) {
    if (end < text.length && colours[end] === colours[start]) continue;
    const run = spellOut(text.slice(start, end), changed ? HIDDEN_IN_CHANGE : HIDDEN);
    runs.push(colours[start] ? html`<span class="${colours[start]}">${run}</span>` : html`${run}`);
    start = end;
  }
  return changed && text ? html`<mark>${runs}</mark>` : html`${runs}`;
}

function spellOut(text: string, hidden: RegExp): (Html | string)[] {
  const nameOf = (char: string): string =>
    NAMES[char] ?? `U+${char.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
  return text.split(hidden).map((part, index) => (index % 2 === 0 ? part : html`<em>${nameOf(part)}</em>`));
}
