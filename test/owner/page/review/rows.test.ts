import fc from 'fast-check';
import { expect, it } from 'vitest';
import { compareTexts, parseHunks } from '../../../../src/core/workspace/diff/hunks.js';
import { linesView } from '../../../../src/owner/page/review/lines.js';
import { piecesOf, toParts } from '../../../../src/owner/page/review/rows.js';

const partsOf = (before, after, whole = false) =>
  toParts(compareTexts(Buffer.from(before), Buffer.from(after)), whole ? Buffer.from(after) : undefined);
const marked = (before, after) =>
  partsOf(before, after)
    .flat()
    .flatMap(piecesOf)
    .flatMap(({ text, changed }) => (changed && text) || []);
const shown = (before, after, name = 'a.txt') => String(linesView(name, partsOf(before, after).flat()));

const word = fc.constantFrom('a', 'bb', ' ', '😀', 'é', '+', '@@', '\\', 'long '.repeat(120), 'x'.repeat(600));
const text = fc
  .tuple(fc.array(fc.array(word, { maxLength: 4 }), { maxLength: 25 }), fc.constantFrom('', '\n'))
  .map(([lines, end]) => lines.map((words) => words.join('')).join('\n') + end);

it('shows both texts exactly and with the right numbers, when it shows the whole file', () => {
  const property = fc.property(text, text, text, text, (start, old, fresh, end) => {
    const [before, after] = [start + old + end, start + fresh + end];
    const rows = partsOf(before, after, true).flat();
    for (const [wanted, other, number] of [
      [before, 'added', 'oldLine'],
      [after, 'removed', 'newLine'],
    ]) {
      const lines = [];
      for (const row of rows.filter(({ kind }) => kind !== other && kind !== 'note')) {
        if (row[number]) expect(lines.push('')).toBe(row[number]);
        for (const piece of piecesOf(row)) lines[lines.length - 1] += piece.text;
      }
      expect(lines).toEqual(wanted === '' ? [] : wanted.replace(/\n$/, '').split('\n'));
    }
  });
  fc.assert(property, { seed: 18, numRuns: 60 });
});

it('reads back the hunks that it writes', () => {
  const property = fc.property(text, text, (before, after) => {
    const hunks = compareTexts(Buffer.from(before), Buffer.from(after));
    expect(parseHunks(hunks.flatMap(({ header, lines }) => [header, ...lines]).join('\n'))).toEqual(hunks);
  });
  fc.assert(property, { seed: 18, numRuns: 60 });
});

it('marks the changed words, and none in a line that was rewritten', () => {
  expect(marked('if (user.admin) go(1);\n', 'if (user.guest) go(2);\n')).toEqual(['admin', '1', 'guest', '2']);
  expect(marked('one two three\n', 'four five six\n')).toEqual([]);
});

it('compares a line with the one that is most like it, and by place in a run of over 60 lines', () => {
  const [old, fresh] = ['if (file) {\n  use(file);\n', 'const name = nameOf(file);\nif (name) {\n  use(name);\n'];
  expect(marked(old, fresh)).toEqual(['file', 'file', 'name', 'name']);
  const partner = (more) => partsOf(old, fresh + 'more\n'.repeat(more))[0][0].partner;
  expect([partner(55), partner(56)]).toEqual(['if (name) {', 'const name = nameOf(file);']);
});

it('shows edits far into a long line, and leaves out only what is unchanged', () => {
  const line = (first, second) => `${'x'.repeat(3199)}${first} ${'word '.repeat(900)}${second}${'y'.repeat(2000)}\n`;
  expect(marked(line('A', 'B'), line('C', 'B'))).toEqual(['A', 'C']);
  expect(marked(line('A', 'B'), line('C', 'D'))).toEqual(['A', 'B', 'C', 'D']);
  expect(shown(line('A', 'B'), line('C', 'D'))).toContain('3,079 unchanged characters');
  expect(partsOf(line('A', 'B'), line('C', 'D')).flat()).toHaveLength(2);
});

it('cuts a diff into parts of 400 lines or 40,000 characters, and loses nothing', () => {
  expect(partsOf('', 'line\n'.repeat(801)).map((rows) => rows.length)).toEqual([400, 400, 1]);
  const lengths = partsOf('', `${'x'.repeat(80_001)}\n`).map((rows) => rows.map((row) => row.text).join('').length);
  expect(lengths).toEqual([40_000, 40_000, 1]);
});

it('shows texts that differ in over 2,000 lines as one replaced by the other', () => {
  const lines = (count, name) => `same\n${Array.from({ length: count }, (_, n) => `${name}${n}\n`).join('')}`;
  const firstKind = (count) => partsOf(lines(count, 'a'), lines(1000, 'b'))[0][0].kind;
  expect([firstKind(1000), firstKind(1001)]).toEqual(['context', 'removed']);
});

it('hides a CR only where every line has one, and spells out changes that would look like none', () => {
  expect(shown('a\r\nb\r\nend', 'a\r\nc\r\nend')).not.toContain('CR');
  expect(shown('same\n', 'same\r\n')).toContain('<em>CR</em>');
  expect(shown('same\r\nend', 'same\r\nend\r')).toContain('<em>CR</em>');
  expect(shown('a b\n', 'a\u00a0b\n')).toContain('<em>U+00A0</em>');
  expect(shown('top\n', '\ufefftop\n')).toContain('<em>BOM</em>');
  expect(shown('', 'a\u202eb 👩\u200d💻\n')).toContain('a<em>U+202E</em>b 👩\u200d💻');
  const latin = shown(Buffer.from('caf\xe9\n', 'latin1'), Buffer.from('caf\xe8\n', 'latin1'));
  expect(latin.replace(/<[^>]*>/g, '')).toMatch(/caf\\xe9.*caf\\xe8/);
});

it('colours code, and keeps it text', () => {
  const code = shown('', `const a = '<b>&😀'; // x\n`, 'a.js');
  expect(code).toContain('<span class="sk">const</span> a = <span class="ss">&#39;&lt;b&gt;&amp;😀&#39;</span>;');
});
