// A stand-in for a model that works through a batch. A function is its script.
import { json } from 'node:stream/consumers';
import { listen, sendJson } from './loopback.js';
import { chatApi } from './scripted-model/chat-api.js';

/** A valid answer for asset_classification. */
export const CLASSIFIED = {
  category: 'audio',
  summary: 'A sound.',
  confidence: 0.9,
  needs_review: false,
  evidence: [],
};

/** A reply that gives each record of a group `answer(record)`. */
export function answerAll({ records }, answer = () => CLASSIFIED) {
  const results = records.map(({ source_index, record }) => ({ source_index, ...answer(record) }));
  return { text: JSON.stringify({ results }) };
}

/** A reply that calls one of the inspection tools. */
export function inspect(name, args) {
  return { tool: { name: `mcp__codex_worker_tools__${name}` }, args };
}

/**
 * `script(call)` returns `{ text }`, `{ tool, args }`, `{ status, text, retryAfter }` or `{ drop }`.
 * A call has the group's `records`, `retry`,
 * the `toolResults` so far, the names of the `tools` on offer, `headers`, `body`, and `hungUp` once the caller has left.
 * While `down` is set on the returned model, it drops every connection.
 */
export async function startBatchModel(script = answerAll) {
  const model = { calls: [], down: false };
  const { url, close } = await listen(async (request, response) => {
    if (model.down) return response.destroy();
    if (request.url === '/v1/models') return sendJson(response, 200, { data: [{ id: 'scripted' }] });
    if (request.url !== '/v1/chat/completions') return sendJson(response, 404, {});
    const body = await json(request);
    const turns = chatApi.turns(body);
    const asked = JSON.parse(turns.find(({ role }) => role === 'user').text);
    const call = {
      records: asked.records,
      retry: asked.problem_with_your_last_reply,
      toolResults: turns.filter(({ role }) => role === 'tool').map(({ text }) => text),
      tools: chatApi.tools(body).map(({ name }) => name),
      headers: request.headers,
      body,
    };
    const number = model.calls.push(call);
    response.once('close', () => Object.assign(call, { hungUp: !response.writableEnded }));
    const reply = await script(call);
    if (model.down) return response.destroy();
    if (reply.drop) return response.destroy();
    if (reply.retryAfter) response.setHeader('retry-after', reply.retryAfter);
    if (reply.status) return sendJson(response, reply.status, { error: { message: reply.text } });
    const { type, chunks } = chatApi.render(reply, number, body);
    response.writeHead(200, { 'content-type': type }).end(chunks.join(''));
  });
  return Object.assign(model, { url: `${url}/v1`, close });
}
