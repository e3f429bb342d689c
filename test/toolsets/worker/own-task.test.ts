// Tasks that need no config, and the table that comes back. On the fake Hermes.
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, it } from 'vitest';
import { compileSchema } from '../../../src/toolsets/worker/batch/schema.js';
import { GIVEN_SCHEMA } from '../../../src/toolsets/worker/tasks.js';
import { answerAll, startBatchModel } from '../../support/batch-model.js';
import { runCli } from '../../support/cli.js';
import { scratch } from '../../support/scratch.js';
import { closeLater } from '../../support/setups.js';
import { FAKE_HERMES, numbered, withWorker } from './support.js';

const CSV = [
  '\uFEFFsubject;2024;status',
  '=1+1;-5;open',
  '"Двa ""x""\r\nlines";-5+A1;@home',
  'too;few',
  '" +cmd";007;',
].join('\r\n');

it('labels a CSV from an empty home through an outage, and gives a CSV back', async () => {
  const label = ({ subject }) => ({ category: 'fix', confidence: subject === '=1+1' ? 0.2 : 0.9 });
  const model = await startBatchModel((call) => (model.calls.length === 1 ? { status: 503 } : answerAll(call, label)));
  closeLater(model.close);
  const [folder, bin, home] = [scratch({ 'in.csv': CSV, '.env': 'A=1' }), scratch(), join(scratch(), 'home')];
  symlinkSync(FAKE_HERMES, join(bin, 'hermes'));
  const env = { PATH: `${bin}:${process.env.PATH}` };
  const cli = (...args) => runCli(['worker', ...args, '--home', home], { env });
  const flags = ['--labels', 'fix, feature', '-i', 'Which kind?', '--base-url', model.url, '--model', 'scripted'];

  expect((await cli('run', 'custom', join(folder, '.env'), ...flags)).stderr).toContain('protected');
  expect(await cli('run', 'custom', join(folder, 'in.csv'), ...flags)).toMatchObject({ exitCode: 0 });
  expect(existsSync(join(home, 'bridge-config.json'))).toBe(false);
  expect(model.calls[1].body.messages[0].content).toMatch(/Which kind.*can read no folder.*"enum":\["fix","feature"]/s);

  const review = await cli('review');
  expect(review.stdout).toMatch(/in.csv:2 +fix +0.2 +unsure +-\n {2}│ =1\+1 \| -5 \| open\n/);
  const source = (line) => join(folder, `in.csv:${line}`);
  const badRow = 'Line 5 has a column count of 2, and the header has 3.';
  expect(parse((await cli('results', '--csv')).stdout, { bom: true })).toEqual([
    'subject 2024 status category confidence answer_status needs_review conflict error source'.split(' '),
    ["'=1+1", '-5', 'open', 'fix', '0.2', 'answered', 'true', 'false', '', source(2)],
    ['Двa "x"\r\nlines', "'-5+A1", "'@home", 'fix', '0.9', 'answered', 'false', 'false', '', source(3)],
    ['', '', '', '', '', 'failed', 'true', 'false', badRow, source(5)],
    ["' +cmd", '007', '', 'fix', '0.9', 'answered', 'false', 'false', '', source(6)],
  ]);
});

it("takes a schema in a call, and exports the answers' fields beside the records'", async () => {
  const wide = Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`c${n}`, n]));
  const lines = `{"at":18446744073709551615,"a\\"b":[1],"ok":true}\n${JSON.stringify(wide)}`;
  const script = (call) => answerAll(call, () => ({ city: call.retry ? '=Oslo' : 5 }));
  const { run, bridge } = await withWorker({ files: { 'in.jsonl': lines }, script });
  const answer_schema = { properties: { city: { type: 'string' } }, additionalProperties: false };
  const summary = await run({ task_type: 'custom', answer_schema, labels: [] });
  expect(parse(readFileSync(summary.result_csv), { bom: true, columns: true })).toMatchObject([
    { at: '18446744073709551615', 'a"b': '[1]', ok: 'true', city: "'=Oslo", other_fields: '' },
    { c996: '996', other_fields: '{"c997":"997","c998":"998","c999":"999"}' },
  ]);
  const { results } = await bridge.call('query_local_results', {});
  expect(results[0]).toMatchObject({ input_excerpt: '18446744073709551615 | [1] | true', fields: { city: '=Oslo' } });
  expect(results[1].input_excerpt).toHaveLength(500);
});

it("reads a schema from a file, and keeps the configured server's key from another server", async () => {
  const { home, root } = await withWorker({
    files: { 'in.jsonl': numbered(1), 'schema.json': '\uFEFF{ // Mine.\r\n"required": ["evidence"],}\r\n' },
    worker: { api_key_file: join(scratch({ key: 'very-private' }), 'key') },
  });
  const other = await startBatchModel();
  closeLater(other.close);
  const flags = ['--answer-schema', join(root, 'schema.json'), '--base-url', other.url, '--home', home];
  expect((await runCli(['worker', 'run', 'custom', join(root, 'in.jsonl'), ...flags])).exitCode).toBe(0);
  expect(other.calls[0].body.messages[0].content).toContain('{"required":["evidence"]}');
  expect(other.calls[0].headers.authorization).toBeUndefined();
});

it('names the line of a mistake in a schema', async () => {
  const flags = ['--answer-schema', '{\n"required" []}', '--home', scratch()];
  expect((await runCli(['worker', 'run', 'custom', 'in.csv', ...flags])).stderr).toContain('ColonExpected on line 2');
});

it("knows a schema's dialect by any spelling of its address, and names the dialects", () => {
  const tuples = [
    { $schema: 'https://json-schema.org/draft-07/schema', properties: { a: { items: [{ type: 'string' }] } } },
    {
      $schema: 'http://json-schema.org/draft/2020-12/schema',
      properties: { a: { prefixItems: [{ type: 'string' }] } },
    },
  ];
  for (const schema of tuples)
    expect(compileSchema(GIVEN_SCHEMA, schema)({ a: [1] })).toBe('answer/a/0 must be string');
  expect(() => compileSchema(GIVEN_SCHEMA, { $schema: 'http://json-schema.org/draft-04/schema#' })).toThrow('draft-07');
});

it("gives up on a caller's pattern that would take for ever", () => {
  const validate = compileSchema(GIVEN_SCHEMA, { properties: { a: { pattern: '^(a+)+$' } } });
  expect(validate({ a: 'aa' })).toBeUndefined();
  expect(() => validate({ a: `${'a'.repeat(60)}!` })).toThrow('did not end within 1 s');
});
