// Edits the text of Hermes's `.env` and `config.yaml`, leaving comments and all other settings as they are.
import { type Document, isCollection, isScalar, parseDocument } from 'yaml';
import { BridgeError } from '../../base/errors.js';

/** One assignment. A quoted value may span lines, and is matched whole so that its lines are not taken for others. */
const ASSIGNMENT =
  /^(\uFEFF?[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=)[ \t]*(?:"(?:\\[\s\S]|[^"\\])*"|'[^']*'|.*?(?=[ \t]#|$))/gm;

/** Hermes's YAML parser reads some of these characters as line breaks, unlike ours, and fails on the others. */
const READ_DIFFERENTLY = /\r(?!\n)|[^\P{Cc}\t\r\n]|[\u2028\u2029\uFFFE\uFFFF]/u;

/** Sets a variable wherever it is assigned, or else in a new last line. */
export function withEnvValue(text: string, name: string, value: string): string {
  if (/[\p{Cc}\u2028\u2029]/u.test(value)) {
    const message = `The value for ${name} holds a line break or another control character.`;
    throw new BridgeError('invalid_argument', message, 'Give a value of one line.');
  }
  const written = /^[\w@%+:,./-]*$/.test(value) ? value : quoteEnvValue(value);
  let found = false;
  const edited = text.replace(ASSIGNMENT, (whole, start: string, assigned: string) => {
    found ||= assigned === name;
    return assigned === name ? start + written : whole;
  });
  if (found) return edited;
  const newline = newlineOf(text);
  return `${text}${text === '' || text.endsWith('\n') ? '' : newline}${name}=${written}${newline}`;
}

/** Sets the value at `keyPath`, and creates the sections above it. */
export function withYamlValue(text: string, keyPath: string[], value: unknown): string {
  const document = parseHermesYaml(text, 'config.yaml');
  for (let depth = 0; depth < keyPath.length; depth++) {
    const above = keyPath.slice(0, depth);
    const node = document.getIn(above, true);
    // Left to itself, `setIn` would write a new section as an ordered map, which Hermes reads as a list.
    if (node == null || (isScalar(node) && node.value === null)) document.setIn(above, document.createNode({}));
    else if (!isCollection(node)) {
      const message = `${above.join('.') || 'config.yaml'} holds a single value or an alias, so it has no keys to set.`;
      throw new BridgeError('conflict', message, 'Set the whole of it instead.');
    }
  }
  const old = document.getIn(keyPath, true);
  const node = document.createNode(value);
  if (isScalar(old) || isCollection(old)) {
    Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore, anchor: old.anchor });
  }
  document.setIn(keyPath, node);
  return document.toString({ lineWidth: 0, flowCollectionPadding: false }).replace(/\r?\n/g, newlineOf(text));
}

/** Reads YAML 1.1, as Hermes does. An error gives the line's number and never its text, which may hold a secret. */
export function parseHermesYaml(text: string, name: string): Document {
  const odd = text.search(READ_DIFFERENTLY);
  if (odd >= 0) {
    const line = text.slice(0, odd).split('\n').length;
    const message = `${name} has a control character or an unusual line break, at line ${line}.`;
    throw new BridgeError('config_invalid', message, 'Use LF or CRLF line ends, and remove the character.');
  }
  const document = parseDocument(text, { version: '1.1', logLevel: 'error' });
  const [error] = [...document.errors, ...document.warnings];
  if (!error) return document;
  const problem = error.code === 'DUPLICATE_KEY' ? 'repeats a key' : 'is not valid YAML';
  throw new BridgeError(
    'config_invalid',
    `${name} ${problem}, at line ${error.linePos?.[0].line}.`,
    'Correct that line.',
  );
}

function quoteEnvValue(value: string): string {
  return /['\\]/.test(value) ? `"${value.replace(/["\\]/g, '\\$&')}"` : `'${value}'`;
}

function newlineOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}
