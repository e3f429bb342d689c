// An ACP agent for the faults and oddities that real ones cannot be made to show. Its argument is a JSON object:
//   hello     adds to its reply to `initialize`
//   replies   for a method, `{ result }` or `{ error }` in place of its usual reply
//   before    for a method, the messages to send first; it waits for the answer to each that has an id
//   exitAt    the method at which it exits
//   obeys     it runs the RUN lines of its prompt with sh, and answers with what its model says to the other lines
// It prints each message that it gets on stderr.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';

const { hello = {}, replies = {}, before = {}, exitAt, obeys } = JSON.parse(process.argv[2]);
const usual = {
  initialize: { protocolVersion: 1, agentInfo: { name: 'fake', version: '1.2.3' }, ...hello },
  'session/new': { sessionId: 'new-session' },
  'session/prompt': { stopReason: 'end_turn' },
};
const send = (message) =>
  console.log(typeof message === 'string' ? message : JSON.stringify({ jsonrpc: '2.0', ...message }));
const waiting = new Map();

createInterface({ input: process.stdin }).on('line', async (line) => {
  console.error(line);
  const { id, method, params } = JSON.parse(line);
  if (!method) return waiting.get(id)?.();
  if (method === exitAt) {
    console.error('Out of cheese.');
    process.exit(3);
  }
  for (const message of before[method] ?? []) {
    send(message);
    if (message.id) await new Promise((resolve) => waiting.set(message.id, resolve));
  }
  if (obeys && method === 'session/prompt') await obey(params);
  send({ id, ...(replies[method] ?? { result: usual[method] ?? {} }) });
});

async function obey({ sessionId, prompt: [{ text }] }) {
  const commands = /^RUN:(.*)$/gm;
  for (const [, command] of text.matchAll(commands)) spawnSync('sh', ['-c', command]);
  const content = { type: 'text', text: await askModel(text.replace(commands, '')) };
  send({ method: 'session/update', params: { sessionId, update: { sessionUpdate: 'agent_message_chunk', content } } });
}

/** It asks until it has an answer, so it outlasts the loss of a relay. */
async function askModel(content) {
  const body = JSON.stringify({ model: process.env.OPENAI_MODEL, messages: [{ role: 'user', content }] });
  for (; ; await delay(200)) {
    try {
      // Not fetch: on Node 20, a process's first one can wait for ever if its connection is closed at once.
      const asking = request(`${process.env.OPENAI_BASE_URL}/chat/completions`, { method: 'POST' });
      const [reply] = await once(asking.on('error', () => {}).end(body), 'response');
      return (await json(reply)).choices[0].message.content;
    } catch {}
  }
}
