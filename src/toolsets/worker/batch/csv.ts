import { pipeline, type Readable } from 'node:stream';
import { type CsvError, type Options, parse } from 'csv-parse';
import { parse as parseWhole } from 'csv-parse/sync';
import { attempt } from '../../../core/base/attempt.js';
import { BridgeError } from '../../../core/base/errors.js';
import { MIB } from '../../../core/base/text/sizes.js';
import { badLine, type InputItem, lineItem, MAX_ITEM_BYTES } from './input-item.js';

/** `line` is where the row starts. A row with a `problem` has no cells. A `garbled` one holds bytes that are no text. */
type Row = { line: number; cells: string[]; problem?: string; garbled?: boolean };

type Parsed = { record: string[]; raw: string };

const DELIMITERS = [',', ';', '\t', '|'];
const LINE_ENDS = ['\r\n', '\n', '\r'];
const MAX_TITLE_LINES = 20;
const MAX_ROW_BYTES = MIB;

/** Each row under the header is an item, and all values stay strings. `head` is the start of the file. */
export async function* readCsv(file: string, head: string, bytes: Readable): AsyncGenerator<InputItem> {
  let names: string[] | undefined;
  for await (const row of readRows(head, bytes)) {
    if (names?.length === 1) refuseTitle(row);
    if (names) yield toItem(file, names, row);
    else names = toNames(row);
  }
}

async function* readRows(head: string, bytes: Readable): AsyncGenerator<Row> {
  // Excel reads and writes this hint on a first line of its own.
  const hint = /^\uFEFF?sep=(.)[\r\n]/.exec(head)?.[1];
  const dialect = { delimiter: hint ?? delimiterOf(head), record_delimiter: LINE_ENDS, bom: true, ltrim: true };
  let broken: CsvError | undefined;
  const parser = parse({
    ...dialect,
    raw: true,
    relax_column_count: true,
    relax_quotes: true,
    max_record_size: MAX_ROW_BYTES,
    // A thrown error would also discard the good rows that are still buffered.
    skip_records_with_error: true,
    on_skip: (error) => {
      broken ??= error;
      return undefined;
    },
    on_record: (row: string[]) => (broken ? null : row),
  });
  const encoding = watchEncoding();
  let next = 1;
  for await (const { record: cells, raw } of pipeline(
    bytes,
    encoding.pass,
    parser,
    () => {},
  ) as AsyncIterable<Parsed>) {
    const line = next;
    next += cells.join(',').split(/\r\n|\n|\r/).length;
    if (cells.every((cell) => cell.trim() === '') || (hint && line === 1)) continue;
    // A stray quote does no harm within a line. Across lines, it may have swallowed other rows.
    if (next === line + 1 || isWellQuoted(raw, dialect))
      yield { line, cells, garbled: encoding.isGarbled(cells.join()) };
    else yield { line, cells: [], problem: `has a stray quote, so all up to line ${next - 1} is unread` };
  }
  const problem = 'has an unclosed quote or an endless row, so the rest of the file is unread';
  if (broken) yield { line: next, cells: [], problem };
}

/** The parser turns bytes that are not UTF-8 into U+FFFD, which sound text can hold too. Only the bytes tell which. */
function watchEncoding(): {
  pass(bytes: AsyncIterable<Buffer>): AsyncGenerator<Buffer>;
  isGarbled(text: string): boolean;
} {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  let isUtf8 = true;
  const check = (piece?: Buffer): void => {
    isUtf8 &&= attempt(() => decoder.decode(piece, { stream: piece !== undefined })) !== undefined;
  };
  return {
    async *pass(bytes) {
      for await (const piece of bytes) {
        check(piece);
        yield piece;
      }
      check();
    },
    isGarbled: (text) => text.includes('\0') || (!isUtf8 && text.includes('\uFFFD')),
  };
}

function isWellQuoted(row: string, dialect: Options): boolean {
  return attempt(() => parseWhole(row, dialect))?.length === 1;
}

/** The delimiter that occurs most, outside quotes, in the first line that has any. */
function delimiterOf(head: string): string {
  const lines = head.replace(/"[^"]*"/g, '_').split(/\r\n|\n|\r/, MAX_TITLE_LINES);
  const header = lines.find((line) => DELIMITERS.some((delimiter) => line.includes(delimiter))) ?? '';
  const uses = (delimiter: string): number => header.split(delimiter).length;
  return DELIMITERS.reduce((best, other) => (uses(other) > uses(best) ? other : best));
}

function toNames({ line, cells, garbled }: Row): string[] {
  const refuse = (problem: string, action: string): BridgeError =>
    new BridgeError('invalid_argument', `The header on line ${line} ${problem}.`, action);
  if (garbled) throw refuse('is not UTF-8 text', 'Save the file as CSV UTF-8.');
  const written = cells.map((cell) => cell.trim());
  const names = written.slice(0, written.findLastIndex(Boolean) + 1);
  const action = 'Start the file with one row that gives each column a name of its own.';
  if (names.length === 0) throw refuse('has a quote that is never closed', action);
  // pandas and R write their row numbers into a first column that has no name.
  const firstNamed = names.length === written.length ? 1 : 0;
  // A single name followed by empty cells is how a spreadsheet exports a title line.
  const unnamed = names.length === 1 && written.length > 1 ? 1 : names.indexOf('', firstNamed);
  if (unnamed >= 0) throw refuse(`has no name for column ${unnamed + 1}`, action);
  if (new Set(names).size < names.length) throw refuse('names a column twice', action);
  return names;
}

/** Refuses a file that starts with a title: taking that for the header would make all the real rows fail. */
function refuseTitle({ line, cells }: Row): void {
  if (line > MAX_TITLE_LINES || cells.length <= 1) return;
  const message = `The header names one column, but line ${line} has ${cells.length} values.`;
  throw new BridgeError('invalid_argument', message, 'Delete the lines above the real header, or quote that value.');
}

function toItem(file: string, names: string[], { line, cells, problem, garbled }: Row): InputItem {
  if (problem) return badLine(file, line, problem);
  if (cells.length < names.length || cells.slice(names.length).some((cell) => cell.trim() !== '')) {
    return badLine(file, line, `has a column count of ${cells.length}, and the header has ${names.length}`);
  }
  const fields = Object.fromEntries(names.map((name, column) => [name, cells[column]]));
  // Written by hand, since an object would move a column named like a number to the front.
  const input = `{${names.map((name, column) => `${JSON.stringify(name)}:${JSON.stringify(cells[column])}`).join()}}`;
  if (garbled) return badLine(file, line, 'holds a NUL or is not UTF-8; save the file as CSV UTF-8');
  if (Buffer.byteLength(input) > MAX_ITEM_BYTES) {
    return badLine(file, line, `has more than ${MAX_ITEM_BYTES} bytes`);
  }
  return lineItem(file, line, input, fields);
}
