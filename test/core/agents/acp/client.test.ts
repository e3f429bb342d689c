// The built client and the supervisor's reading of it, against an agent that does as each test says.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { runner } from '../../../../src/core/agents/acp/runner.js';
import { strictReader } from '../../../../src/core/agents/draft-verdict.js';
import { ROOT } from '../../../support/cli.js';
import { scratch } from '../../../support/scratch.js';

const update = (fields) => ({ method: 'session/update', params: { sessionId: 's', update: fields } });
const say = (text, more = {}) =>
  update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text }, ...more });
const call = (fields) => update({ sessionUpdate: 'tool_call', toolCallId: 'c', title: 'Look', ...fields });
const ask = (id, kinds) => ({
  id,
  method: 'session/request_permission',
  params: {
    sessionId: 's',
    toolCall: { toolCallId: id, kind: 'execute', title: `make ${id}` },
    options: kinds.map((kind, index) => ({ kind, optionId: `${kind} ${index}`, name: kind })),
  },
});
const during = (...messages) => ({ before: { 'session/prompt': messages } });
const stopping = (stopReason) => ({
  ...during(say('Half')),
  replies: { 'session/prompt': { result: { stopReason } } },
});
const parse = (text) => text.split('\n').flatMap((line) => (line.startsWith('{') ? [JSON.parse(line)] : []));

async function turn(behaviour, orders = {}, folder = scratch()) {
  const args = [join(ROOT, 'test/support/fake-acp-agent.js'), JSON.stringify(behaviour)];
  const file = join(folder, 'orders.json');
  writeFileSync(file, JSON.stringify({ file: process.execPath, args, session: null, ...orders }));
  const options = { input: 'Do it', reject: false, cwd: folder };
  const { stdout, stderr, exitCode } = await execa(
    process.execPath,
    [join(ROOT, 'dist/acp-client.cjs'), file],
    options,
  );
  const { observe, judge } = strictReader(runner);
  const job = { spec: { plan: { title: 'Fake' } }, report: { stderrTail: stderr.replace(/^\{.*/gm, '') } };
  const events = parse(stdout);
  const answer = events.map((event) => observe(job, event)).findLast(Boolean);
  const heard = parse(stderr);
  return {
    ...{ answer, heard, ending: judge(job, exitCode), report: job.report, steps: events.flatMap(runner.transcribe) },
    paramsOf: (method) => heard.find((message) => message.method === method)?.params,
  };
}

it('allows each request once, never for good, and refuses what it does not offer', async () => {
  const { heard, steps, ending, answer } = await turn(
    during(
      say('First I '),
      'A line that is not JSON',
      say('look.'),
      ask('one', ['allow_always', 'allow_once', 'allow_once', 'reject_once']),
      ask('two', ['allow_always', 'reject_always', 'reject_once']),
      { id: 'file', method: 'fs/write_text_file', params: { sessionId: 's', path: '/x', content: '' } },
      update({ sessionUpdate: 'from_the_future' }),
      say('Broken o'),
      say('Done.', { _meta: { reset: true } }),
    ),
  );
  const replyTo = (id) => heard.find((message) => message.id === id);
  expect(replyTo('one').result.outcome).toEqual({ outcome: 'selected', optionId: 'allow_once 1' });
  expect(replyTo('two').result.outcome).toEqual({ outcome: 'selected', optionId: 'reject_once 2' });
  expect(replyTo('file').error.code).toBe(-32601);
  expect(steps.map(({ kind, text }) => `${kind}: ${text}`)).toEqual([
    'message: First I look.',
    'command: make one',
    'command: make two',
    'note: Refused, since it could not be allowed just once.',
    'message: Done.',
  ]);
  expect([ending.state, answer]).toEqual(['completed', 'Done.']);
});

it.each([
  ['a refusal', stopping('refusal'), /refused/],
  ['a spent context', stopping('max_tokens'), /out of tokens/],
  ['an unknown reason to stop', stopping('constructor'), /reason of its own: constructor/],
  ['silence after a tool', during(say('I will.'), call({ status: 'completed' })), /without an answer/],
  [
    'an error',
    {
      replies: { 'session/prompt': { error: { code: -32603, message: 'Internal error', data: { details: 'Quota' } } } },
    },
    /^Fake failed: Internal error: Quota$/,
  ],
  ['a crash', { exitAt: 'session/prompt' }, /ended early, with code 3\. Out of cheese/],
  ['another version', { hello: { protocolVersion: 2 } }, /speaks version 2/],
])('fails on %s', async (_case, behaviour, cause) => {
  expect((await turn(behaviour)).ending).toMatchObject({ state: 'failed', cause: expect.stringMatching(cause) });
});

it('says so if the program does not start', async () => {
  expect((await turn({}, { file: '/nonexistent' })).ending.cause).toContain('could not be started (ENOENT)');
});

it('gives the reason of a crash in Node, and not its stack', async () => {
  const { ending } = await turn({}, { args: ['/nonexistent.js'] });
  expect(ending.cause).toBe("Fake failed: It ended early, with code 1. Error: Cannot find module '/nonexistent.js'");
});

it('sends no prompt in the wrong mode', async () => {
  const replies = { 'session/set_mode': { error: { code: -32602, message: 'No such mode' } } };
  const { ending, paramsOf } = await turn({ replies }, { mode: 'calm' });
  expect([ending.cause, paramsOf('session/prompt')]).toEqual(['Fake failed: No such mode', undefined]);
});

it('resumes with its mode and model, keeps the replay out, and says that the turn before was stopped', async () => {
  const folder = scratch();
  await turn({ exitAt: 'session/prompt' }, {}, folder);
  const options = [{ group: 'p', name: 'P', options: ['p/old', 'p/new'].map((value) => ({ value, name: value })) }];
  const configOptions = [{ id: 'm', name: 'M', category: 'model', type: 'select', currentValue: 'p/old', options }];
  const behaviour = {
    hello: { agentCapabilities: { loadSession: true } },
    before: { 'session/load': [say('Earlier')], 'session/prompt': [say('Now')] },
    replies: { 'session/load': { result: { configOptions } } },
  };
  const orders = { session: 'old', mode: 'calm', model: 'new' };
  const { answer, report, paramsOf } = await turn(behaviour, orders, folder);
  expect([answer, report.session, report.warnings]).toEqual(['Now', 'old', undefined]);
  expect([paramsOf('session/set_mode').modeId, paramsOf('session/set_config_option').value]).toEqual(['calm', 'p/new']);
  expect(paramsOf('session/prompt').prompt[0].text).toMatch(/^Your last task was stopped.*Do it$/s);
  expect((await turn(behaviour, orders, folder)).paramsOf('session/prompt').prompt[0].text).toBe('Do it');
});

it('begins anew, with a warning, if the agent has lost the conversation', async () => {
  const hello = { agentCapabilities: { sessionCapabilities: { resume: {} } } };
  const replies = { 'session/resume': { error: { code: -32002, message: 'Not found' } } };
  const { ending, report } = await turn({ hello, replies, ...during(say('Hello')) }, { session: 'old' });
  expect([ending.state, report.session]).toEqual(['completed', 'new-session']);
  expect(report.warnings).toEqual([{ code: 'conversation_lost', message: expect.stringContaining('Not found') }]);
});
