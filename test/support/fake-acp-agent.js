// An ACP agent for the faults and oddities that real ones cannot be made to show. Its argument is a JSON object:
//   hello     adds to its reply to `initialize`
//   replies   for a method, `{ result }` or `{ error }` in place of its usual reply
//   before    for a method, the messages to send first; it waits for the answer to each that has an id
//   exitAt    the method at which it exits
// It prints each message that it gets on stderr.
import { createInterface } from 'node:readline';

const { hello = {}, replies = {}, before = {}, exitAt } = JSON.parse(process.argv[2]);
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
  const { id, method } = JSON.parse(line);
  if (!method) return waiting.get(id)?.();
  if (method === exitAt) {
    console.error('Out of cheese.');
    process.exit(3);
  }
  for (const message of before[method] ?? []) {
    send(message);
    if (message.id) await new Promise((resolve) => waiting.set(message.id, resolve));
  }
  send({ id, ...(replies[method] ?? { result: usual[method] ?? {} }) });
});
