// A batch as one table: each record's own columns, then its answer's, then what became of it.
import { stringify } from 'csv-stringify/sync';
import type { Runtime } from '../../../core/base/bridge/runtime.js';
import { cellsOf } from './cells.js';
import type { StoredItem } from './results.js';

/** The records' or the answers' part of the table. With `rest`, a last column holds the members that got none. */
type Part = { names: Set<string>; rest: boolean };

const MAX_COLUMNS = 1000;
const OUTCOME = ['status', 'needs_review', 'conflict', 'error', 'source'];
const REST = 'other_fields';

/** A spreadsheet runs a cell that starts so as a formula, also after blanks and in full-width forms. */
const FORMULA = /^[\t\r]|^\s*[=+\-@＝＋－＠]/;
const NEGATIVE_NUMBER = /^-\d+([.,]\d+)?$/;

/** `pages` is read twice, since any record may bring a new column. */
export function* toCsv(runtime: Runtime, pages: () => Iterable<StoredItem[]>): Generator<string> {
  const cells = (json: string | null): Map<string, string> => (json ? cellsOf(runtime, json) : new Map());
  const answerCells = ({ answer }: StoredItem): Map<string, string> => {
    const found = cells(answer);
    // The outcome has this column, with the bridge's own reasons added.
    if (/^(true|false)$/.test(found.get('needs_review') ?? '')) found.delete('needs_review');
    return found;
  };
  const inputs: Part = { names: new Set(), rest: false };
  const answers: Part = { names: new Set(), rest: false };
  for (const page of pages()) {
    for (const item of page) {
      addColumns(inputs, cells(item.input));
      addColumns(answers, answerCells(item));
    }
  }
  // Without this mark, Excel does not read the file as UTF-8.
  yield `\uFEFF${toLines([headerOf(inputs, answers)])}`;
  for (const page of pages()) {
    yield toLines(
      page.map((item) => [...fill(inputs, cells(item.input)), ...fill(answers, answerCells(item)), ...outcomeOf(item)]),
    );
  }
}

function addColumns(part: Part, cells: Map<string, string>): void {
  for (const name of cells.keys()) {
    if (part.names.size < MAX_COLUMNS) part.names.add(name);
    else part.rest ||= !part.names.has(name);
  }
}

/** The input's columns keep their names. A later column whose name is taken gets `answer_` in front. */
function headerOf(inputs: Part, answers: Part): string[] {
  const header = new Set<string>();
  const namesOf = ({ names, rest }: Part): string[] => [...names, ...(rest ? [REST] : [])];
  for (let name of [...namesOf(inputs), ...namesOf(answers), ...OUTCOME]) {
    while (header.has(name)) name = `answer_${name}`;
    header.add(name);
  }
  return [...header];
}

function fill({ names, rest }: Part, cells: Map<string, string>): string[] {
  const own = [...names].map((name) => cells.get(name) ?? '');
  if (!rest) return own;
  const others = [...cells].filter(([name]) => !names.has(name));
  return [...own, others.length > 0 ? JSON.stringify(Object.fromEntries(others)) : ''];
}

function outcomeOf({ state, needs_review, conflict, error, file, line }: StoredItem): string[] {
  return [state, String(needs_review === 1), String(conflict === 1), error ?? '', line ? `${file}:${line}` : file];
}

/** Every cell is quoted, so that a spreadsheet which splits at semicolons or tabs cannot find a formula inside one. */
function toLines(rows: string[][]): string {
  const asText = (cell: string): string => (FORMULA.test(cell) && !NEGATIVE_NUMBER.test(cell) ? `'${cell}` : cell);
  return stringify(rows, { quoted: true, record_delimiter: 'windows', cast: { string: asText } });
}
