// Edits JSON that people also edit, keeping its comments, indentation and line endings.
import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  type JSONPath,
  modify,
  type Node,
  type ParseError,
  parse,
  parseTree,
  stripComments,
} from 'jsonc-parser';
import { BridgeError } from '../errors.js';
import { isObject, type JsonObject } from '../text/json.js';

/** An undefined `value` removes the key. A last part of -1 appends to a list. Missing parents are made. */
export type Change = { key: JSONPath; value: unknown };

export function editJson(text: string, changes: Change[], file: string): string {
  return changes.reduce((edited, { key, value }) => {
    const holds = (candidate: string): boolean =>
      JSON.stringify(valueAt(parseJsonSettings(candidate, file), key)) === JSON.stringify(value);
    if (holds(edited)) return edited;
    const result = value === undefined ? remove(edited, key) : put(edited, { key, value }, file);
    // Check that the edit took: if a key is repeated, the library edits the first but reads the last. A list index
    // cannot be checked this way, since the items move.
    if (typeof key.at(-1) === 'number' || holds(result)) return result;
    throw new BridgeError('config_invalid', `${file} repeats a part of the key ${key.join('.')}.`, 'Keep only one.');
  }, text);
}

/** An empty text is an empty object. */
export function parseJsonSettings(text: string, file: string): JsonObject {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors.length === 0 && isObject(value)) return value;
  const line = text.slice(0, errors[0]?.offset ?? 0).split(/\r\n|\r|\n/).length;
  throw new BridgeError('config_invalid', `${file} is not a valid JSON object, at line ${line}.`, 'Correct that line.');
}

export function valueAt(value: unknown, key: JSONPath): unknown {
  const step = (inner: unknown, part: string | number): unknown =>
    typeof inner === 'object' && inner !== null && Object.hasOwn(inner, part) ? Reflect.get(inner, part) : undefined;
  return key.reduce(step, value);
}

function put(text: string, { key, value }: Change, file: string): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length };
  // A key added last would take over the comment at the end of the line before it.
  const getInsertionIndex = stripComments(text) === text ? undefined : (): number => 0;
  try {
    return applyEdits(text, modify(text, [...key], value, { formattingOptions, getInsertionIndex }));
  } catch (cause) {
    const message = `In ${file}, what lies above ${key.join('.')} is not the kind of value that can hold it.`;
    throw new BridgeError('config_invalid', message, 'Check the key, or set the whole of its parent.', { cause });
  }
}

/** Removes a key by hand, because the library would also remove the comments of the neighbouring keys. */
function remove(text: string, key: JSONPath): string {
  const value = findNodeAtLocation(parseTree(text) as Node, key);
  const entry = value?.parent?.type === 'property' ? value.parent : value;
  if (!entry) return text;
  const siblings = entry.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(entry) - 1];
  const comma = commaAfter(text, entry) ?? (previous && commaAfter(text, previous));
  const rest = comma === undefined ? text : text.slice(0, comma) + text.slice(comma + 1);
  const start = comma !== undefined && comma < entry.offset ? entry.offset - 1 : entry.offset;
  const before = rest.slice(0, start);
  const after = rest.slice(start + entry.length);
  return /^[ \t]*\r?\n/.test(after) ? before.trimEnd() + after : before + after;
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(node.offset + node.length);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}
