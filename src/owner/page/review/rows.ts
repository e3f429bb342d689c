// Turns hunks into the rows that a page shows, and cuts those into parts that a phone can load.
import { isUtf8 } from 'node:buffer';
import { diffArrays } from 'diff';
import { type Hunk, isAllCrlf } from '../../../core/workspace/diff/hunks.js';
import { pairUp } from './pairs.js';

/** A stretch of a line. `skipped` counts unchanged characters that are left out in its place. */
export type Piece = { text: string; changed?: boolean; skipped?: number };

export type Row = {
  kind: 'hunk' | 'note' | 'context' | 'added' | 'removed';
  text: string;
  oldLine?: number;
  newLine?: number;
  /** The line that this one replaces, or is replaced by. */
  partner?: string;
  /** Only in the rows of a long line, which may take several. */
  pieces?: Piece[];
};

const PART = { rows: 400, chars: 40_000 };
/** A longer line is cut into rows of this length, and its unchanged stretches are shortened. */
const ROW_CHARS = 500;
const KEPT_AROUND_CHANGE = 60;
/** Lines that differ in more words are marked from their first difference to their last. */
const MOST_WORD_EDITS = 60;
const WORD = /[\p{L}\p{M}\p{N}_]+|\s+|./gsu;
const KINDS: Record<string, Row['kind']> = { '+': 'added', '-': 'removed', ' ': 'context' };

/** `whole` is the file's new content. With it, the lines between the hunks are shown too, and nothing is shortened. */
export function toParts(hunks: Hunk[], whole?: Buffer): Row[][] {
  const all = whole ? [fillGaps(hunks, whole)] : hunks;
  const crlf = isAllCrlf(all);
  const rows = all.flatMap((hunk) => toRows(hunk, crlf)).flatMap((row) => splitLong(row, !whole));
  const parts: Row[][] = [];
  let part: Row[] = [];
  let chars = 0;
  for (const row of rows) {
    if (parts.length === 0 || part.length === PART.rows || chars + row.text.length > PART.chars) {
      [part, chars] = [[], 0];
      parts.push(part);
    }
    part.push(row);
    chars += row.text.length;
  }
  return parts;
}

/** Marks the words in which a line differs from its partner. */
export function piecesOf({ kind, text, partner, pieces }: Row): Piece[] {
  if (pieces) return pieces;
  if (partner === undefined) return [{ text }];
  const [own = [], other = []] = [text, partner].map((line) => line.match(WORD) ?? []);
  const [old, fresh] = kind === 'removed' ? [own, other] : [other, own];
  const edits = diffArrays(old, fresh, { maxEditLength: MOST_WORD_EDITS });
  const marked = edits
    ?.filter((edit) => !(kind === 'removed' ? edit.added : edit.removed))
    .map(({ value, added, removed }) => ({ text: value.join(''), changed: added || removed }));
  const found = marked ?? markMiddle(own, other);
  // Marks on a line that was rewritten would only be noise.
  const same = found.reduce((sum, piece) => sum + (piece.changed ? 0 : piece.text.trim().length), 0);
  const isShort = Math.max(text.length, partner.length) <= ROW_CHARS;
  return isShort && same * 4 < Math.min(text.trim().length, partner.trim().length) ? [{ text }] : found;
}

/** Bytes that are not UTF-8 are spelt out, since two different ones would otherwise look the same. */
function decode(raw: string): string {
  const bytes = Buffer.from(raw, 'latin1');
  return isUtf8(bytes)
    ? bytes.toString()
    : raw.replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
}

function fillGaps(hunks: Hunk[], whole: Buffer): Hunk {
  const all = whole.toString('latin1').replace(/\n$/, '').split('\n');
  const unchanged = (from: number, to?: number): string[] => all.slice(from, to).map((line) => ` ${line}`);
  let done = 0;
  const lines = hunks.flatMap((hunk) => {
    const gap = unchanged(done, hunk.newStart - 1);
    done = hunk.newStart - 1 + hunk.lines.filter((line) => /^[ +]/.test(line)).length;
    return gap.concat(hunk.lines);
  });
  const rest = whole.length > 0 ? unchanged(done) : [];
  if (rest.length > 0 && whole.at(-1) !== 0x0a) rest.push('\\ No newline at end of file');
  return { header: '', oldStart: 1, newStart: 1, lines: lines.concat(rest) };
}

function toRows({ header, oldStart, newStart, lines }: Hunk, crlf: boolean): Row[] {
  let [oldLine, newLine] = [oldStart, newStart];
  const rows = lines.map((line, index): Row => {
    const kind = KINDS[line.charAt(0)];
    if (!kind) return { kind: 'note', text: line.slice(2) };
    const hidesCr = crlf && !lines[index + 1]?.startsWith('\\');
    return {
      kind,
      text: decode(line.slice(1, hidesCr ? -1 : undefined)),
      oldLine: kind === 'added' ? undefined : oldLine++,
      newLine: kind === 'removed' ? undefined : newLine++,
    };
  });
  pairLines(rows);
  const startsFile = oldStart === 1 && newStart === 1;
  return startsFile ? rows : [{ kind: 'hunk', text: decode(header).trimEnd() }, ...rows];
}

/** Gives partners to the lines of each run of removed and added ones. */
function pairLines(rows: Row[]): void {
  const runs: Row[][] = [[]];
  for (const row of rows) {
    if (row.kind === 'context') runs.push([]);
    else runs.at(-1)?.push(row);
  }
  for (const run of runs.filter(({ length }) => length > 1)) {
    const side = (kind: Row['kind']): Row[] => run.filter((row) => row.kind === kind);
    for (const [old, fresh] of pairUp(side('removed'), side('added'))) {
      [old.partner, fresh.partner] = [fresh.text, old.text];
    }
  }
}

function markMiddle(own: string[], other: string[]): Piece[] {
  const shorter = Math.min(own.length, other.length);
  let [head, tail] = [0, 0];
  while (head < shorter && own[head] === other[head]) head++;
  while (head + tail < shorter && own.at(-1 - tail) === other.at(-1 - tail)) tail++;
  const words = (from: number, to?: number): string => own.slice(from, to).join('');
  const end = own.length - tail;
  return [{ text: words(0, head) }, { text: words(head, end), changed: true }, { text: words(end) }];
}

function splitLong(row: Row, shortens: boolean): Row[] {
  if (row.text.length <= ROW_CHARS) return [row];
  // All of a line without a partner is the change, so none of it may be left out.
  const mayShorten = shortens && (row.kind === 'context' || row.partner !== undefined);
  const pieces = row.partner === undefined ? [{ text: row.text }] : markLong(row, row.partner);
  const rows: Required<Pick<Row, 'kind' | 'text' | 'pieces'>>[] = [];
  for (const piece of (mayShorten ? pieces.flatMap(shorten) : pieces).flatMap(cutUp)) {
    const last = rows.at(-1);
    if (last && last.text.length + piece.text.length <= ROW_CHARS) {
      last.text += piece.text;
      last.pieces.push(piece);
    } else rows.push({ kind: row.kind, text: piece.text, pieces: [piece] });
  }
  return rows.map((part, index) => (index === 0 ? { ...row, ...part } : part));
}

/** A long line may be one word, so its two ends are compared by character. */
function markLong(row: Row, partner: string): Piece[] {
  const [own, other] = [Array.from(row.text), Array.from(partner)];
  const [head = { text: '' }, middle = { text: '' }, tail = { text: '' }] = markMiddle(own, other);
  const facing = partner.slice(head.text.length, partner.length - tail.text.length);
  const inner = middle.text.length > ROW_CHARS ? piecesOf({ ...row, text: middle.text, partner: facing }) : [middle];
  return [head, ...inner, tail];
}

function shorten(piece: Piece): Piece[] {
  if (piece.changed || piece.text.length <= 3 * KEPT_AROUND_CHANGE) return [piece];
  const chars = Array.from(piece.text);
  const skipped = chars.length - 2 * KEPT_AROUND_CHANGE;
  if (skipped <= 0) return [piece];
  const [start, end] = [chars.slice(0, KEPT_AROUND_CHANGE), chars.slice(-KEPT_AROUND_CHANGE)];
  return [{ text: start.join('') }, { text: '', skipped }, { text: end.join('') }];
}

function cutUp(piece: Piece): Piece[] {
  if (piece.skipped) return [piece];
  return (piece.text.match(new RegExp(`.{1,${ROW_CHARS}}`, 'gsu')) ?? []).map((text) => ({ ...piece, text }));
}
