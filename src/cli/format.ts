import { countChars } from '../core/base/text/code-points.js';
import { isObject, type JsonObject } from '../core/base/text/json.js';
import { oneLine } from '../core/base/text/terminal.js';
import { formatTime } from '../core/base/text/units.js';

/** Lines up the columns. Line breaks in a cell are escaped, so that its text cannot pass for another row. */
export function formatTable(rows: string[][]): string {
  const cells = rows.map((row) => row.map(oneLine));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, countChars(cell));
  }
  const pad = (cell: string, column: number): string => cell + ' '.repeat((widths[column] ?? 0) - countChars(cell));
  return cells.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** A table with one row for each object, under a heading of the column names. */
export function formatRows(rows: JsonObject[], columns: string[]): string {
  if (rows.length === 0) return 'None yet.';
  const cell = (row: JsonObject, column: string): string => {
    const value = row[column] ?? '-';
    return column === 'created' && typeof value === 'number' ? formatTime(value) : String(value);
  };
  const heading = columns.map((column) => column.toUpperCase());
  return formatTable([heading, ...rows.map((row) => columns.map((column) => cell(row, column)))]);
}

/** A result as `name  value` lines, with nested names joined by dots. Empty values are left out. */
export function formatFields(fields: object): string {
  return formatTable(flatten(fields, ''));
}

function flatten(value: unknown, name: string): string[][] {
  if (value === null || value === undefined || value === '') return [];
  if (Array.isArray(value) && !value.some(isObject)) return flatten(value.join(', '), name);
  if (typeof value !== 'object') return [[name, String(value)]];
  return Object.entries(value).flatMap(([key, inner]) => flatten(inner, name ? `${name}.${key}` : key));
}

/** Marks each line as quoted, so that an agent's or client's text cannot pass for the bridge's own. */
export function formatQuote(text: string): string {
  return text.replace(/^/gm, '  │ ');
}
