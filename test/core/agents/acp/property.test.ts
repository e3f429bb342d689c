import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Narrator } from '../../../../src/core/agents/acp/client/narrator.js';
import { runner } from '../../../../src/core/agents/acp/runner.js';
import { strictReader } from '../../../../src/core/agents/draft-verdict.js';

const SEEDED = { seed: 17, numRuns: 300 };

/** An object with the protocol's keys, each with a likely value, any value or none. */
const loosely = (shape) =>
  fc.record(
    Object.fromEntries(
      Object.entries(shape).map(([key, likely]) => [
        key,
        fc.oneof({ weight: 4, arbitrary: likely }, fc.jsonValue({ maxDepth: 1 })),
      ]),
    ),
    { requiredKeys: Object.keys(shape).slice(0, 1) },
  );
const words = fc.string({ unit: 'grapheme', maxLength: 12 });
const chunk = (text) => ({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });

function narrate(updates) {
  const steps = [];
  const narrator = new Narrator((step) => steps.push(step));
  for (const update of updates) narrator.take(update);
  narrator.finish();
  return { steps, answered: narrator.answered };
}

it('tells every message whole and every call once, in order, however they are cut up', () => {
  const message = fc.record({ pieces: fc.array(words, { minLength: 1, maxLength: 4 }) });
  const call = fc.record({
    command: words.filter((text) => text !== ''),
    running: fc.nat(2),
    ends: fc.integer({ min: 1, max: 2 }),
  });
  const property = fc.property(fc.array(fc.tuple(message, call)), message, (rounds, last) => {
    const updates = rounds.flatMap(([{ pieces }, { command, running, ends }]) => {
      const change = (status) => ({ sessionUpdate: 'tool_call_update', toolCallId: 'always the same', status });
      return [
        ...pieces.map(chunk),
        { ...change('pending'), sessionUpdate: 'tool_call', kind: 'execute' },
        { ...change(undefined), rawInput: { command } },
        ...Array(running).fill(change('in_progress')),
        ...Array(ends).fill(change('completed')),
      ];
    });
    const said = ({ pieces }) => (pieces.join('').trim() ? [{ kind: 'message', text: pieces.join('') }] : []);
    const { steps, answered } = narrate([...updates, ...last.pieces.map(chunk)]);
    const expected = rounds.flatMap(([text, { command }]) => [...said(text), { kind: 'command', text: command }]);
    expect(steps.filter(({ begun }) => !begun)).toEqual([...expected, ...said(last)]);
    expect(answered).toBe(said(last).length > 0);
  });
  fc.assert(property, SEEDED);
});

it('makes only well-formed steps from updates of any shape', () => {
  const update = loosely({
    sessionUpdate: fc.constantFrom('agent_message_chunk', 'tool_call', 'tool_call_update', 'notice'),
    toolCallId: fc.constantFrom('a', 'b', '__proto__'),
    status: fc.constantFrom('pending', 'in_progress', 'completed', 'failed'),
    kind: fc.constantFrom('execute', 'edit', 'read'),
    title: words,
    rawInput: loosely({ command: words }),
    locations: fc.array(loosely({ path: words }), { maxLength: 2 }),
    content: fc.oneof(
      loosely({ text: words }),
      fc.array(loosely({ content: loosely({ text: words }) }), { maxLength: 2 }),
    ),
  });
  const property = fc.property(fc.array(fc.oneof(update, update, fc.jsonValue({ maxDepth: 1 }))), (updates) => {
    for (const step of narrate(updates).steps) expect(runner.transcribe({ type: 'step', ...step })).toEqual([step]);
  });
  fc.assert(property, SEEDED);
});

it('completes a job only on a usual end with an answer, whatever it prints', () => {
  const event = fc.oneof(
    fc.constantFrom({ type: 'step', kind: 'message', text: 'Done' }, { type: 'end', stop: 'end_turn', answered: true }),
    loosely({
      type: fc.constantFrom('session', 'step', 'end', 'failure'),
      ...{ kind: fc.constant('message'), text: words, id: words, lost: words, message: words, answered: fc.boolean() },
      stop: fc.constantFrom('end_turn', 'refusal', '__proto__'),
    }),
  );
  const states = new Set();
  const property = fc.property(fc.array(event, { maxLength: 5 }), fc.constantFrom(0, 1, null), (events, exitCode) => {
    const { observe, judge } = strictReader(runner);
    const job = { spec: {}, report: {} };
    const answer = events.map((each) => observe(job, each)).findLast(Boolean);
    const { state, cause } = judge(job, exitCode);
    states.add(state);
    if (state !== 'completed') return void expect(cause).toMatch(/\w/);
    expect([typeof answer, events.findLast(({ type }) => type === 'end').stop]).toEqual(['string', 'end_turn']);
    expect(events.filter(({ type }) => type === 'failure')).toEqual([]);
  });
  fc.assert(property, SEEDED);
  expect([...states].sort()).toEqual(['completed', 'failed', 'unknown']);
});
