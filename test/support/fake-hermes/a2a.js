// Hermes's A2A platform, after plugins/platforms/a2a/adapter.py of 0.21. Its agent answers when the test says so.
import { randomUUID } from 'node:crypto';
import { json } from 'node:stream/consumers';
import { listen, sendJson } from '../loopback.js';

const MAX_TURNS = 5;

/** `refuse` lists methods whose next call meets the rate limit. Each of `tasks` has `end(state, text)`. */
export async function startFakeA2a() {
  const hermes = { calls: [], tasks: [], refuse: [], keepsTasksOnDisconnect: false };

  function stream({ message }, response, send) {
    const { contextId } = message;
    const task = { id: randomUUID(), contextId, messageId: message.messageId, status: { state: 'TASK_STATE_WORKING' } };
    const ids = { taskId: task.id, contextId };
    // The first ending stays, so an answer that comes after it is dropped.
    task.end = (state, text = '') => {
      if (task.status.state !== 'TASK_STATE_WORKING') return;
      const said = { messageId: randomUUID(), role: 'ROLE_AGENT', parts: [{ text }] };
      task.status = { state: `TASK_STATE_${state}`, ...(text && { message: said }) };
      if (state === 'COMPLETED') task.artifacts = [{ artifactId: 'reply', parts: [{ text }] }];
      for (const artifact of task.artifacts ?? []) send({ artifactUpdate: { ...ids, artifact } });
      send({ statusUpdate: { ...ids, status: task.status } });
      response.end();
    };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    if (hermes.tasks.filter((other) => other.contextId === contextId).length >= MAX_TURNS) {
      return task.end('REJECTED', `Anti-loop protection: context ${contextId} exceeded ${MAX_TURNS} turns.`);
    }
    hermes.tasks.push(task);
    response.on('close', () => hermes.keepsTasksOnDisconnect || task.end('FAILED', '[client disconnected]'));
    send({ task: { id: task.id, contextId, status: { state: 'TASK_STATE_SUBMITTED' } } });
    send({ statusUpdate: { ...ids, status: task.status } });
  }

  const server = await listen(async (request, response) => {
    if (request.method === 'GET') {
      const supportedInterfaces = [{ url: server.url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }];
      return sendJson(response, 200, { name: 'hermes', supportedInterfaces, capabilities: { streaming: true } });
    }
    const { id, method, params } = await json(request);
    const framed = (fields) => ({ jsonrpc: '2.0', id, ...fields });
    hermes.calls.push({ method, at: performance.now() });
    if (hermes.refuse.includes(method)) {
      hermes.refuse.splice(hermes.refuse.indexOf(method), 1);
      return sendJson(response, 429, framed({ error: { code: -32_051, message: 'rate limit exceeded' } }));
    }
    if (method === 'SendStreamingMessage') {
      return stream(params, response, (result) => response.write(`data: ${JSON.stringify(framed({ result }))}\n\n`));
    }
    const task = hermes.tasks.find((known) => known.id === params.id);
    if (!task) return sendJson(response, 200, framed({ error: { code: -32_001, message: 'task not found' } }));
    if (method === 'CancelTask') task.end('CANCELED');
    sendJson(response, 200, framed({ result: task }));
  });
  return Object.assign(hermes, { url: server.url, close: server.close });
}
