import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parsePatch } from '../../../src/cli/patch-text.js';
import { readLog } from '../../../src/core/agents/steps.js';
import { findByPrefix } from '../../../src/owner/jobs/ids.js';
import { describeJob, listJobs } from '../../../src/owner/jobs/jobs.js';
import { readTranscript } from '../../../src/owner/jobs/transcript.js';
import { ownerOf, seedJob } from '../../commands/jobs/support.js';
import { writeHome } from '../../support/bridge.js';
import { scratch } from '../../support/scratch.js';

const newOwner = () => ownerOf(writeHome(scratch())).owner;

async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

describe('finding and listing jobs', () => {
  const owner = newOwner();
  seedJob(owner, 'codex_ab12', { daysAgo: 3, state: 'failed' });
  seedJob(owner, 'codex_ab123', { daysAgo: 2 });
  seedJob(owner, 'hermes_cd34', { daysAgo: 1, agent: 'hermes', nativeId: 'run_ef56' });

  it.each([
    ['codex_ab12', 'codex_ab12'],
    ['ab123', 'codex_ab123'],
    ['herm', 'hermes_cd34'],
    ['cd', 'hermes_cd34'],
    ['run_e', 'hermes_cd34'],
    ['ef5', 'hermes_cd34'],
  ])('takes %s for %s', (typed, id) => {
    expect(findByPrefix(owner, typed).id).toBe(id);
  });

  it('names the candidates of an ambiguous prefix', () => {
    expect(() => findByPrefix(owner, 'ab')).toThrow('such as codex_ab12, codex_ab123');
  });

  it.each(['', '%', '*', '_', 'd34', "' OR 1 --"])('finds nothing for %j', (typed) => {
    expect(() => findByPrefix(owner, typed)).toThrow('No job has an id');
  });

  it('lists newest first, by agent and state', () => {
    const ids = (filter) => listJobs(owner, { limit: 2, ...filter }).map(({ id }) => id);
    expect(ids({})).toEqual(['hermes_cd34', 'codex_ab123']);
    expect(ids({ agent: 'codex', state: 'completed' })).toEqual(['codex_ab123']);
  });

  it('shows 200,000 characters of an answer', async () => {
    const other = newOwner();
    const { answer } = await describeJob(other, seedJob(other, 'long', { texts: { answer: 'x'.repeat(200_001) } }));
    expect(answer).toBe(`${'x'.repeat(199_999)}…`);
  });
});

describe('a transcript', () => {
  const owner = newOwner();
  let count = 0;
  const withLog = (log: string) => seedJob(owner, `job_${count++}`, { texts: { log } });
  const stepsOf = async (...events: unknown[]) => {
    const log = events.map((event) => `${typeof event === 'string' ? event : JSON.stringify(event)}\n`).join('');
    return (await collect(readTranscript(owner, withLog(log)))).map(({ kind, text }) => `${kind}: ${text}`);
  };
  const command = (type: string, command: string, aggregated_output = '') => ({
    type: `item.${type}`,
    item: { type: 'command_execution', command, aggregated_output, exit_code: type === 'started' ? null : 0 },
  });

  it('shows a command once, but again before its output if another came between', async () => {
    const steps = await stepsOf(
      ...[command('started', 'a'), command('completed', 'a', 'from a\n')],
      ...[command('started', 'b'), command('started', 'c'), command('completed', 'b', 'from b')],
    );
    expect(steps).toEqual(['command: a', 'output: from a', 'command: b', 'command: c', 'command: b', 'output: from b']);
  });

  it('shows edits, errors, and lines that are no events', async () => {
    const edit = { type: 'file_change', changes: [{ path: '/p/notes.txt', kind: 'add' }], status: 'completed' };
    const events = [
      { type: 'item.started', item: edit },
      { type: 'item.completed', item: edit },
    ];
    expect(await stepsOf(...events, 'a warning', '{"cut":', { type: 'error', message: '401' })).toEqual([
      'edit: add /p/notes.txt',
      'output: a warning',
      'output: {"cut":',
      'error: 401',
    ]);
  });

  it('keeps the first and last ten lines of a long output', async () => {
    const lines = Array.from({ length: 100 }, (_, index) => String(index));
    const [, output] = await stepsOf(command('completed', 'seq', lines.join('\n')));
    expect(output).toBe(`output: ${[...lines.slice(0, 10), '… 80 more lines …', ...lines.slice(90)].join('\n')}`);
  });

  it('cuts a long message, and a long line of output', async () => {
    const message = { type: 'item.completed', item: { type: 'agent_message', text: 'm'.repeat(100_001) } };
    expect(await stepsOf(message, command('completed', 'a', 'o'.repeat(401)))).toEqual([
      `message: ${'m'.repeat(99_999)}…`,
      'command: a',
      `output: ${'o'.repeat(399)}…`,
    ]);
  });

  it('survives events of any shape', async () => {
    const type = fc.constantFrom('command_execution', 'file_change', 'mcp_tool_call', 'agent_message', 'new');
    const item = fc.record({ type, changes: fc.jsonValue(), command: fc.jsonValue(), error: fc.jsonValue() });
    const events = fc.sample(fc.record({ type: fc.constantFrom('item.started', 'item.completed'), item }), {
      seed: 1,
      numRuns: 300,
    });
    expect((await stepsOf(...events, 'the end')).at(-1)).toBe('output: the end');
  });

  it('is read in whole lines, across pages and from any offset', async () => {
    const lines = ['😀'.repeat(300_000), '', 'ก'.repeat(224_285), 'last'];
    const job = withLog(lines.join('\n'));
    const from = (offset: number) => collect(readLog(owner, job, { from: offset }));
    expect(await from(0)).toEqual(lines);
    expect(await from(1)).toEqual(lines.slice(1));
    expect(await from(300_002)).toEqual(lines.slice(2));
    expect(await from(300_003)).toEqual(['last']);
  });
});

it("does not take a file's content for a header of the patch", () => {
  const patch = [
    'diff --git a/x b/x',
    '--- a/x',
    '+++ b/x',
    '@@ -1 +1 @@',
    '--- a/y',
    '+++ b/y',
    ' diff --git a/y b/y',
  ];
  const kinds = Array.from(parsePatch(`${patch.join('\n')}\n`), ({ kind }) => kind);
  expect(kinds).toEqual(['file', 'header', 'header', 'hunk', 'removed', 'added', 'context']);
});
