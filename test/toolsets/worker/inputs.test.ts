import { Readable } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readAnswers } from '../../../src/toolsets/worker/batch/answers.js';
import { readCsv } from '../../../src/toolsets/worker/batch/csv.js';
import { lineItem } from '../../../src/toolsets/worker/batch/input-item.js';
import { readJsonl } from '../../../src/toolsets/worker/batch/jsonl.js';

/** Each record as `[line, its input or its error]`. The bytes arrive in pieces of `size`. */
async function read(kind: 'csv' | 'jsonl', content: string | Buffer, size = 65_536) {
  const bytes = Buffer.from(content);
  const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
    bytes.subarray(n * size, (n + 1) * size),
  );
  const stream = Readable.from(pieces, { objectMode: false });
  const records = [];
  for await (const record of kind === 'csv' ? readCsv('f', bytes.toString(), stream) : readJsonl('f', stream)) {
    records.push([record.line, record.error ?? record.input]);
  }
  return records;
}

const lineEnd = fc.constantFrom('\n', '\r\n', '\r');
const value = fc.string({ unit: fc.constantFrom('a', 'é', '字', '😀', ' ', '"', ',', ';', '\n', '\r\n') });
const SEEDED = { seed: 8, numRuns: 100 };

describe('JSONL', () => {
  it('gives every line as written, wherever the pieces are cut', () =>
    fc.assert(
      fc.asyncProperty(fc.array(value), lineEnd, fc.integer({ min: 1, max: 20 }), async (values, end, size) => {
        const lines = values.map((text) => JSON.stringify({ text }));
        const records = await read('jsonl', `\uFEFF${lines.join(end + end)}`, size);
        expect(records).toEqual(lines.map((line, n) => [2 * n + 1, line]));
      }),
      SEEDED,
    ));

  it('reports each bad line by number, goes on, and rounds no number', async () => {
    const lines = ['{', '7', `{"a":"${'x'.repeat(200_000)}"}`, '{"a":"\xe9"}', '{"a":18446744073709551615}'];
    expect(await read('jsonl', Buffer.from(lines.join('\n'), 'latin1'))).toEqual([
      [1, 'Line 1 is not valid JSON.'],
      [2, 'Line 2 is not a JSON object.'],
      [3, 'Line 3 has more than 32768 bytes.'],
      [4, 'Line 4 is not UTF-8 text; save the file as UTF-8.'],
      [5, lines[4]],
    ]);
  });
});

describe('CSV', () => {
  it('gives every value back, with any delimiter and line end', () =>
    fc.assert(
      fc.asyncProperty(fc.array(value), lineEnd, fc.constantFrom(',', ';', '\t'), async (values, end, delimiter) => {
        const rows = values.map((text, n) => `${n}${delimiter}"${text.replaceAll('"', '""')}"`);
        const records = await read('csv', [`\uFEFFid${delimiter}"a, b, c"`, ...rows].join(end), 7);
        expect(records.map(([, input]) => JSON.parse(input))).toEqual(
          values.map((text, n) => ({ id: `${n}`, 'a, b, c': text })),
        );
      }),
      SEEDED,
    ));

  it('drops spaces after a delimiter, but no empty value', async () => {
    expect(await read('csv', 'a, b\n1, "x, y"')).toEqual([[2, '{"a":"1","b":"x, y"}']]);
    expect(await read('csv', 'a\tb\tc\n\t\t3')).toEqual([[2, '{"a":"","b":"","c":"3"}']]);
  });

  it.each([1, 65_536])('tells a real U+FFFD from bytes that are not UTF-8, in pieces of %i', async (size) => {
    expect(await read('csv', 'a\uFFFD,b\n1,\uFFFD', size)).toEqual([[2, '{"a\uFFFD":"1","b":"\uFFFD"}']]);
    const garbled = expect.stringContaining('not UTF-8');
    for (const last of ['2,caf\xe9', '2,caf\xe9\n', '2,\0']) {
      expect(await read('csv', Buffer.from(`a,b\n1,x\n${last}`, 'latin1'), size)).toEqual([
        [2, '{"a":"1","b":"x"}'],
        [3, garbled],
      ]);
    }
  });

  it('takes the unnamed first column that pandas and R write', async () => {
    for (const text of [',a\n0,x', '"","a"\n"0","x"'])
      expect(await read('csv', text)).toEqual([[2, '{"":"0","a":"x"}']]);
  });

  it('reports each bad row by the line where it starts', async () => {
    const rows = [
      'sep=;',
      'a;b;',
      '"x\r\ny";007;',
      '',
      ';;',
      '1',
      '1;2;3',
      `1;${'x'.repeat(40_000)}`,
      '5" disk;',
      '"open;1',
      '2;2',
    ];
    expect(await read('csv', rows.join('\r\n'))).toEqual([
      [3, '{"a":"x\\r\\ny","b":"007"}'],
      [7, 'Line 7 has a column count of 1, and the header has 2.'],
      [8, 'Line 8 has a column count of 3, and the header has 2.'],
      [9, 'Line 9 has more than 32768 bytes.'],
      [10, '{"a":"5\\" disk","b":""}'],
      [11, expect.stringContaining('unclosed quote')],
    ]);
  });

  it('reports the rows that a stray quote would swallow, and stops at a row of over 1 MiB', async () => {
    expect(await read('csv', `a,b\n1,"open\n2,"two"\n3,"three"\n4,${'x'.repeat(1_050_000)}\n5,five`)).toEqual([
      [2, 'Line 2 has a stray quote, so all up to line 3 is unread.'],
      [4, '{"a":"3","b":"three"}'],
      [5, expect.stringContaining('endless row')],
    ]);
  });

  it.each([
    ['Report,,\na,b,c', 'no name for column 2'],
    ['Report\nBy me\n\na;b\n1;2', 'one column, but line 4 has 2 values'],
    [',Report,\na,b,c', 'no name for column 1'],
    ['a,,c\n1,2,3', 'no name for column 2'],
    [Buffer.from('\xe9,b\n1,2', 'latin1'), 'not UTF-8'],
  ])('refuses the header of %j', (content, words) => expect(read('csv', content)).rejects.toThrow(words));
});

describe("a record's source", () => {
  it.each([
    [{ Path: 'a', address: 'b' }, 'a'],
    [{ path: '', address: 16 }, '16'],
    [{ path: 'x'.repeat(1025) }, 'f:3'],
  ])('is found in case %#', (fields, source) => expect(lineItem('f', 3, '', fields).sourcePath).toBe(source));
});

describe("a model's reply", () => {
  const valid = () => undefined;
  const json = '{"results": [{"source_index": "1", "a": "```"}, {"source_index": 0, "a": 0}]}';

  it.each([
    json,
    `<json>${json}</json> {x}`,
    `Sure:\n\`\`\`json\n${json}\n\`\`\``,
    `<think>{"results": []}</think>${json}`,
    `As {asked}: ${json}`,
  ])('is found in %j', (reply) =>
    expect(readAnswers(reply, 2, valid)).toEqual([{ answer: { a: 0 } }, { answer: { a: '```' } }]),
  );

  it.each([
    [[{ source_index: 1 }, { source_index: 2 }], 'not sent'],
    [[{ source_index: 1 }, { source_index: 1 }], 'several'],
    [[{ source_index: 0 }, {}], 'no result'],
    [[{ source_index: 1, a: 'x'.repeat(16_000) }], 'more than 16000'],
    [[{ source_index: 1, a: Array(5000).fill(0) }], 'more than 16000'],
  ])('gives no answer in case %#', (results, words) => {
    expect(readAnswers(JSON.stringify({ results }), 2, valid)[1].error).toContain(words);
  });
});
