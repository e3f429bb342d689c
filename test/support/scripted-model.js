// A stand-in for a model, to drive real agents offline.
//
// The prompt is the script. Each marker starts a line, and the steps run in order:
//   RUN:command        call the agent's shell tool
//   WRITE:path text    create a one-line file with the agent's own edit tool
//   CALL:tool {json}   call any other tool; the name may be the tail of a longer one
//   HOLD:name          keep the next step back until `model.release(name)`
//   SLEEP:ms           keep the next step back for that long
//   SAY:text           finish with this text (a script without an ending says "done")
//   BIG:bytes          finish with a text of that size
//   REFUSE:text        finish with a content-filter stop
//   FAIL:status        answer with that HTTP status, on every retry too
//   DROP:              start the answer, then cut the connection, on every retry too
// The position in the script is read from the conversation, so jobs can share one server.
import { json } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { listen, sendJson, signal } from './loopback.js';
import { chatApi } from './scripted-model/chat-api.js';
import { geminiApi } from './scripted-model/gemini-api.js';
import { messagesApi } from './scripted-model/messages-api.js';
import { responsesApi } from './scripted-model/responses-api.js';
import { nextStep, replyFor } from './scripted-model/script.js';

/** `url` ends in /v1. `requests` holds one `{ api, step, text, headers, body }` for each request; `text` is its conversation. */
export async function startScriptedModel() {
  const requests = [];
  const holds = new Map();
  const hold = (name) => holds.get(name) ?? holds.set(name, { reached: signal(), released: signal() }).get(name);
  const { url, close } = await listen((request, response) => {
    answer(request, response, { requests, hold }).catch((error) => {
      if (response.headersSent) response.destroy();
      else sendError(response, 400, error.message);
    });
  });
  return {
    url: `${url}/v1`,
    requests,
    requestsWith: (text) => requests.filter((request) => request.text.includes(text)),
    /** Resolves once an agent has come to `HOLD:name`. */
    reached: (name) => hold(name).reached.fired,
    /** Opens `HOLD:name` for good, also for an agent that has not come to it yet. */
    release: (name) => hold(name).released.fire(),
    close,
  };
}

async function answer(request, response, { requests, hold }) {
  const route = `${request.method} ${request.url.split('?')[0]}`;
  if (route === 'GET /v1/models') {
    return sendJson(response, 200, { object: 'list', data: [{ id: 'scripted', object: 'model' }] });
  }
  const api = [responsesApi, chatApi, messagesApi, geminiApi].find((candidate) => candidate.route.test(route));
  if (!api) return sendError(response, 404, 'no such route');

  const body = await json(request);
  const turns = api.turns(body);
  const step = nextStep(turns);
  const number = requests.push({
    api: api.name,
    step: step.kind,
    text: turns.map(({ text }) => text).join('\n'),
    headers: request.headers,
    body,
  });

  for (const { kind, arg } of step.waits) {
    if (kind === 'SLEEP') await delay(Number(arg), undefined, { ref: false });
    else {
      hold(arg).reached.fire();
      await hold(arg).released.fired;
    }
  }
  if (step.kind === 'FAIL') return sendError(response, Number(step.arg), `failure ${step.arg}`);

  const { type, chunks } = api.render(replyFor(step, api.tools(body)), number, body);
  response.writeHead(200, { 'content-type': type });
  if (step.kind === 'DROP') response.write(chunks[0], () => response.destroy());
  else response.end(chunks.join(''));
}

function sendError(response, status, message) {
  sendJson(response, status, { error: { type: 'scripted_error', message: `scripted model: ${message}` } });
}
