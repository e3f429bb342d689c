import type { JsonObject } from '../../../core/base/text/json.js';

export const MAX_ITEM_BYTES = 32_768;

const MAX_NAME_CHARS = 1024;
const NAMING_FIELDS = ['path', 'address', 'source_path'];

/** One unit of work. It has either `input`, a JSON text for the model, or the `error` that kept it from being read. */
export type InputItem = { sourcePath: string; file: string; line: number | null; input?: string; error?: string };

/** An item is named by its `path`, `address` or `source_path` field, or else by its file and line. */
export function lineItem(file: string, line: number, input: string, fields: JsonObject): InputItem {
  const byName = new Map(Object.entries(fields).map(([key, value]) => [key.toLowerCase(), value]));
  const name = NAMING_FIELDS.map((key) => byName.get(key)).find(isName);
  return { sourcePath: String(name ?? `${file}:${line}`), file, line, input };
}

function isName(value: unknown): boolean {
  return typeof value === 'string' ? value !== '' && value.length <= MAX_NAME_CHARS : Number.isSafeInteger(value);
}

export function badLine(file: string, line: number, problem: string): InputItem {
  return { sourcePath: `${file}:${line}`, file, line, error: `Line ${line} ${problem}.` };
}
