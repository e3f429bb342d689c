// A broker that reaches its peer through A2A, against the SDK's own server.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { AgentCard, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from '@a2a-js/sdk';
import {
  AgentEvent,
  DefaultRequestHandler,
  InMemoryTaskStore,
  JsonRpcTransportHandler,
  ServerCallContext,
} from '@a2a-js/sdk/server';
import { beforeAll, describe, expect, it } from 'vitest';
import { listen, sendJson, signal } from '../../support/loopback.js';
import { closeLater } from '../../support/setups.js';
import { joinedLaptop, runningBroker, runningServer, task } from './support.js';

/** The prompt is JSON: `state` to end in, `parts` to send one by one, and `hold` to wait for the test first. */
async function startAgent() {
  const agent = { messages: [], calls: [], token: undefined, release: signal() };
  const contexts = new Map();
  const setState = (bus, taskId, state) => {
    const update = { taskId, contextId: contexts.get(taskId), status: { state: `TASK_STATE_${state}` } };
    bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON(update)));
    bus.finished();
  };
  const executor = {
    async execute({ taskId, contextId, userMessage }, bus) {
      agent.messages.push(userMessage);
      contexts.set(taskId, contextId);
      const { state = 'COMPLETED', parts = [], hold } = JSON.parse(userMessage.parts[0].content.value);
      bus.publish(AgentEvent.task(Task.fromJSON({ id: taskId, contextId, status: { state: 'TASK_STATE_WORKING' } })));
      if (hold) await (hold === 'forever' ? signal() : agent.release).fired;
      for (const [index, part] of parts.entries()) {
        const update = { taskId, contextId, append: index > 0, artifact: { artifactId: 'answer', parts: [part] } };
        bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(update)));
      }
      setState(bus, taskId, state);
    },
    cancelTask: async (taskId, bus) => setState(bus, taskId, 'CANCELED'),
  };
  const server = await listen(async (request, response) => {
    if (request.method === 'GET') return sendJson(response, 200, AgentCard.toJSON(card));
    const body = await json(request);
    agent.calls.push(body.method);
    if (agent.token && request.headers.authorization !== `Bearer ${agent.token}`) {
      return sendJson(response, 401, {
        jsonrpc: '2.0',
        id: body.id,
        error: { code: -32_050, message: 'unauthorized' },
      });
    }
    const reply = await rpc.handle(body, new ServerCallContext({ requestedVersion: request.headers['a2a-version'] }));
    if (!(Symbol.asyncIterator in reply)) return sendJson(response, 200, reply);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for await (const event of reply) response.write(`data: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  closeLater(server.close);
  const supportedInterfaces = [{ url: server.url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }];
  const card = AgentCard.fromJSON({
    name: 'test',
    version: '1',
    supportedInterfaces,
    capabilities: { streaming: true },
  });
  const rpc = new JsonRpcTransportHandler(new DefaultRequestHandler(card, new InMemoryTaskStore(), executor));
  return Object.assign(agent, { url: server.url });
}

describe('A2A', () => {
  let agent, server, view;

  const submit = (script, fields = {}) => view('gateway_submit', task(JSON.stringify(script), fields));
  async function started(script) {
    const { operation_id } = await submit(script, { wait_seconds: 0 });
    await expect.poll(async () => (await view('gateway_get', { operation_id })).remote_task_id).toBeTruthy();
    return { operation_id, timeout: 60 };
  }

  beforeAll(async () => {
    agent = await startAgent();
    server = await runningServer(undefined, { broker: { a2a_url: agent.url } });
    ({ view } = await joinedLaptop(server.pairing));
  });

  it('joins streamed text, keeps files, and gives a conversation one context', async () => {
    const file = { raw: Buffer.from('a,b').toString('base64'), mediaType: 'text/csv' };
    const first = await submit({ parts: [{ text: 'Hel' }, { text: 'lo' }, file] }, { conversation: 'one' });
    expect(first.result).toMatchObject({ text: 'Hello', artifacts: [{ size: 3, content_type: 'text/csv' }] });
    const [{ artifact_id }] = first.result.artifacts;
    expect((await view('gateway_get', { operation_id: first.operation_id, artifact_id })).result.text).toBe('a,b');
    await submit({}, { conversation: 'one' });
    await submit({}, { conversation: 'two' });
    const [a, b, c] = agent.messages;
    expect([a.messageId, a.contextId === b.contextId, a.contextId === c.contextId]).toEqual([
      first.operation_id,
      true,
      false,
    ]);
  });

  it.each([
    [{ state: 'REJECTED' }, { code: 'peer_rejected', details: { peer_state: 'TASK_STATE_REJECTED' } }],
    [{ state: 'INPUT_REQUIRED' }, { code: 'peer_requires_input', details: { recommended_action: 'provide_input' } }],
    [{ state: 'FAILED' }, { code: 'peer_failed' }],
    [{ parts: [{ url: 'https://files.invalid/answer' }] }, { code: 'unsupported_peer_artifact' }],
  ])('fails on %j', async (script, error) => {
    expect(await submit(script)).toMatchObject({ state: 'failed', error });
  });

  it('sends one CancelTask', async () => {
    const operation = await started({ hold: 'forever' });
    await view('gateway_cancel', operation);
    await view('gateway_cancel', operation);
    await expect.poll(async () => (await view('gateway_get', operation)).state).toBe('outcome_unknown');
    expect(agent.calls.filter((method) => method === 'CancelTask')).toHaveLength(1);
  });

  it('settles a task with GetTask after a crash, and does not send it again', async () => {
    const operation = await started({ hold: true, parts: [{ text: 'survived' }] });
    await server.broker.kill();
    agent.release.fire();
    await runningBroker(server.home);
    expect((await view('gateway_wait', operation)).result.text).toBe('survived');
    expect(agent.messages.filter(({ messageId }) => messageId === operation.operation_id)).toHaveLength(1);
  });

  it('sends the token from its file', async () => {
    agent.token = 'peer-token';
    expect((await submit({})).error).toMatchObject({ code: 'peer_rejected', details: { execution_started: false } });
    writeFileSync(join(server.home, 'state/gateway/a2a.token'), '\uFEFFpeer-token\r\n');
    expect((await submit({})).state).toBe('completed');
  });
});
