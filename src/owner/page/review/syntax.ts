// Asks highlight.js what each character is. Only its class names are used, so no markup of its making reaches a page.
import { basename, extname } from 'node:path';
import core from 'highlight.js/lib/core';
import bash from 'highlight.js/lib/languages/bash';
import c from 'highlight.js/lib/languages/c';
import cpp from 'highlight.js/lib/languages/cpp';
import csharp from 'highlight.js/lib/languages/csharp';
import css from 'highlight.js/lib/languages/css';
import dockerfile from 'highlight.js/lib/languages/dockerfile';
import go from 'highlight.js/lib/languages/go';
import ini from 'highlight.js/lib/languages/ini';
import java from 'highlight.js/lib/languages/java';
import javascript from 'highlight.js/lib/languages/javascript';
import json from 'highlight.js/lib/languages/json';
import kotlin from 'highlight.js/lib/languages/kotlin';
import makefile from 'highlight.js/lib/languages/makefile';
import markdown from 'highlight.js/lib/languages/markdown';
import php from 'highlight.js/lib/languages/php';
import python from 'highlight.js/lib/languages/python';
import ruby from 'highlight.js/lib/languages/ruby';
import rust from 'highlight.js/lib/languages/rust';
import sql from 'highlight.js/lib/languages/sql';
import swift from 'highlight.js/lib/languages/swift';
import typescript from 'highlight.js/lib/languages/typescript';
import xml from 'highlight.js/lib/languages/xml';
import yaml from 'highlight.js/lib/languages/yaml';
import type { Row } from './rows.js';

const highlighter = core.newInstance();
const LANGUAGES = {
  ...{ bash, c, cpp, csharp, css, dockerfile, go, ini, java, javascript, json, kotlin },
  ...{ makefile, markdown, php, python, ruby, rust, sql, swift, typescript, xml, yaml },
};
for (const [name, language] of Object.entries(LANGUAGES)) highlighter.registerLanguage(name, language);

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
