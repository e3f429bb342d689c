import { isUtf8 } from 'node:buffer';
import type { Readable } from 'node:stream';
import { isObject, parseJson } from '../../../core/base/text/json.js';
import { badLine, type InputItem, lineItem, MAX_ITEM_BYTES } from './input-item.js';

export async function* readJsonl(file: string, bytes: Readable): AsyncGenerator<InputItem> {
  let number = 0;
  for await (const line of splitLines(bytes)) {
    const item = toItem(file, ++number, line);
    if (item) yield item;
  }
}

/** Unlike readline, this never keeps much more than MAX_ITEM_BYTES of a line. In Latin-1, a character is a byte. */
async function* splitLines(bytes: Readable): AsyncGenerator<Buffer> {
  let rest = '';
  for await (const chunk of bytes.setEncoding('latin1')) {
    const lines = (rest + chunk).split(/\r\n|\n|\r(?!$)/);
    rest = lines.pop()?.slice(0, MAX_ITEM_BYTES + 2) ?? '';
    for (const line of lines) yield Buffer.from(line, 'latin1');
  }
  yield Buffer.from(rest, 'latin1');
}

function toItem(file: string, number: number, line: Buffer): InputItem | undefined {
  if (line.length > MAX_ITEM_BYTES) return badLine(file, number, `has more than ${MAX_ITEM_BYTES} bytes`);
  if (!isUtf8(line) || line.includes(0)) return badLine(file, number, 'is not UTF-8 text; save the file as UTF-8');
  // This also drops a byte order mark.
  const text = line.toString().trim();
  if (text === '') return undefined;
  const value = parseJson(text);
  if (value === undefined) return badLine(file, number, 'is not valid JSON');
  return isObject(value) ? lineItem(file, number, text, value) : badLine(file, number, 'is not a JSON object');
}
