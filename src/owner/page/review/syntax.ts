// Asks highlight.js what each character is. Only its class names are used, so no markup of its making reaches a page.
import { basename, extname } from 'node:path';
import { highlighter } from './highlighter.js';
import type { Row } from './rows.js';

/** Our few colours, by the scopes of highlight.js. */
const COLOURS: [string, RegExp][] = [
  ['sc', /^(comment|quote|doctag)/],
  ['sk', /^(keyword|name|selector-tag|meta|bullet)/],
  ['ss', /^(string|regexp|link|code)/],
  ['sn', /^(number|literal|attr|symbol|variable|built_in|type)/],
  ['st', /^(title|section|selector)/],
  ['', /^subst/],
];

/** For each row that has them, the class of each of its characters. Long lines get none. */
export function colourRows(path: string, rows: Row[]): Map<Row, string[]> {
  const colours = new Map<Row, string[]>();
  const language = [extname(path).slice(1), basename(path)].find((name) => highlighter.getLanguage(name));
  if (!language) return colours;
  const hunks: Row[][] = [[]];
  for (const row of rows) {
    if (row.kind === 'hunk' || row.pieces) hunks.push([]);
    else if (row.kind !== 'note') hunks.at(-1)?.push(row);
  }
  // The old and the new text are each read in one go, since a comment or a string may span lines.
  const sides = hunks.flatMap((hunk) => ['added', 'removed'].map((other) => hunk.filter(({ kind }) => kind !== other)));
  for (const side of sides) {
    const classes = classesOf(side.map(({ text }) => text).join('\n'), language);
    let start = 0;
    for (const row of side) {
      colours.set(row, classes.slice(start, start + row.text.length));
      start += row.text.length + 1;
    }
  }
  return colours;
}

function classesOf(code: string, language: string): string[] {
  const { value } = highlighter.highlight(code, { language, ignoreIllegals: true });
  const open: string[] = [];
  const classes: string[] = [];
  for (const [token, scope] of value.matchAll(/<span class="(?:hljs-)?([^"]*)">|<\/span>|&[^;]+;|./gs)) {
    if (scope !== undefined) open.push(COLOURS.find(([, scopes]) => scopes.test(scope))?.[0] ?? open.at(-1) ?? '');
    else if (token === '</span>') open.pop();
    else classes.push(open.at(-1) ?? '');
  }
  return classes;
}
