import { once } from 'node:events';
import { request } from 'node:http';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { BridgeError } from '../../../src/core/base/errors.js';
import { ModelRelay } from '../../../src/core/jobs/relay/relay.js';
import { keyHeader, MODEL_CALLS, urlBelow } from '../../../src/core/jobs/relay/route.js';
import { maskStream } from '../../../src/core/jobs/relay/secrets.js';
import { watchReply } from '../../../src/core/jobs/relay/trouble.js';
import { listen, signal } from '../../support/loopback.js';
import { scratch } from '../../support/scratch.js';

const KEY = 'decoy-0f3a9c1e7b5d2468ace0';

async function relayTo(answer = (_request, response) => response.end('ok'), options = {}, readKey = () => KEY) {
  const received = [];
  const provider = await listen(async (incoming, response) => {
    received.push({ url: incoming.url, headers: incoming.headers, body: await text(incoming) });
    answer(incoming, response);
  });
  const upstream = async (path, refused) => ({
    url: urlBelow(`${provider.url}/v1/?api-version=7`, path),
    headers: keyHeader(path, readKey(refused)),
  });
  const relay = new ModelRelay({ calls: MODEL_CALLS, upstream }, options);
  const socketPath = join(scratch(), 'relay.sock');
  await once(relay.server.listen(socketPath), 'listening');
  onTestFinished(() => relay.close());
  onTestFinished(provider.close);
  const open = ({ body = '{}', ...rest } = {}) =>
    new Promise((resolve, reject) => {
      request({ socketPath, method: 'POST', path: '/responses', ...rest }, resolve)
        .on('error', reject)
        .end(body);
    });
  const call = async (how) => {
    const reply = await open(how);
    return { status: reply.statusCode, headers: reply.headers, body: await text(reply) };
  };
  return { relay, provider, received, open, call };
}

it("sends the owner's current key, and none of the job's", async () => {
  let key = KEY;
  const { call, received } = await relayTo(undefined, {}, () => key);
  const own = { authorization: 'own', 'x-api-key': 'own', cookie: 'own', 'openai-project': 'own', host: 'own' };
  await call({ path: '/responses?key=own&api-version=own&beta=true', headers: { ...own, 'session-id': '1' } });
  key = 'changed';
  await call({ path: '/messages', headers: own });

  expect(received).toMatchObject([
    { url: '/v1/responses?api-version=7&beta=true', headers: { authorization: `Bearer ${KEY}`, 'session-id': '1' } },
    { url: '/v1/messages?api-version=7', headers: { 'x-api-key': 'changed' }, body: '{}' },
  ]);
  expect(JSON.stringify(received)).not.toContain('own');
});

it.each([
  ['POST', '/files'],
  ['GET', '/responses'],
  ['DELETE', '/models'],
  ['POST', '/responses/../files'],
  ['POST', '/models/..%2ffiles:generateContent'],
])('does not forward %s %s', async (method, path) => {
  const { call, received } = await relayTo();
  expect((await call({ method, path, body: '' })).status).toBe(404);
  expect(received).toEqual([]);
});

it('passes an event on before the reply has ended, and hangs up when the job does', async () => {
  const closed = signal();
  const { open } = await relayTo((_request, response) => response.on('close', closed.fire).write('data: 1\n\n'));
  for await (const chunk of await open()) {
    expect(String(chunk)).toBe('data: 1\n\n');
    break;
  }
  await closed.fired;
});

it('neither follows a redirect nor shows it to the job', async () => {
  const { call, received } = await relayTo((_request, response) => response.writeHead(307, { location: '/b' }).end());
  const { status, headers, body } = await call();
  expect([status, headers.location, received.length]).toEqual([400, undefined, 1]);
  expect(body).toContain('redirect (307)');
});

it.each([200, 401, 500])('keeps the key out of a reply with status %i', async (status) => {
  const { call } = await relayTo((_request, response) => {
    response.writeHead(status, { 'x-echo': KEY, 'set-cookie': 'a=b', 'retry-after': '3' }).end(`Bad key ${KEY}.`);
  });
  const reply = await call();
  expect(reply).toMatchObject({ status, body: 'Bad key [REDACTED].', headers: { 'retry-after': '3' } });
  expect(JSON.stringify(reply.headers)).not.toMatch(/decoy|cookie/);
});

it('leaves a word that a local server takes for a key in an answer', async () => {
  const { call } = await relayTo(
    (_request, response) => response.end('Run ollama.'),
    {},
    () => 'ollama',
  );
  expect((await call()).body).toBe('Run ollama.');
});

it('refuses a reply that it cannot read', async () => {
  const { call } = await relayTo((_request, response) =>
    response.writeHead(401, { 'content-encoding': 'gzip' }).end(gzipSync(KEY)),
  );
  expect(await call()).toMatchObject({ status: 400, body: expect.stringContaining('compressed its reply (401)') });
});

it('masks a secret however the stream is cut, and changes nothing else', async () => {
  const pieces = fc.array(fc.constantFrom(KEY, KEY.slice(0, 9), 'd', 'é', '日', '\n'));
  const property = fc.asyncProperty(pieces, fc.integer({ min: 1, max: 40 }), async (parts, size) => {
    const bytes = Buffer.from(parts.join(''));
    const chunks = Array.from({ length: bytes.length }, (_, at) => bytes.subarray(at * size, (at + 1) * size));
    const masked = await buffer(maskStream(Readable.from(chunks), [KEY]));
    expect(String(masked)).toBe(parts.join('').replaceAll(KEY, '[REDACTED]'));
  });
  await fc.assert(property, { seed: 9 });
});

it('sends a request again only if a 401 brought another credential', async () => {
  const refuseOld = ({ headers }, response) =>
    response.writeHead(headers.authorization === 'Bearer new' ? 200 : 401).end();
  const renewing = await relayTo(refuseOld, {}, (refused) => (refused ? 'new' : KEY));
  const fixed = await relayTo(refuseOld);
  expect([(await renewing.call()).status, renewing.received.length]).toEqual([200, 2]);
  expect([(await fixed.call()).status, fixed.received.length]).toEqual([401, 1]);
});

it('names a provider that does not answer', async () => {
  const { call, provider } = await relayTo();
  await provider.close();
  const body = expect.stringContaining(`127.0.0.1:${provider.port} failed (ECONNREFUSED)`);
  expect(await call()).toMatchObject({ status: 502, body });
});

it.each([
  ['requests', { limits: { requests: 3 }, spent: { requests: 1, bytes: 0 } }],
  ['bytes', { limits: { bytes: 5 } }],
])('stops at its budget of %s', async (_unit, options) => {
  const { call, relay, received } = await relayTo(undefined, options);
  const statuses = [await call(), await call(), await call(), await call({ body: '' })].map(({ status }) => status);
  expect([statuses, received.length, relay.exhausted.code]).toEqual([[200, 200, 400, 400], 2, 'limit_exceeded']);
});

it('refuses a large request, and cuts a large reply', async () => {
  const limits = { requestBytes: 10, replyBytes: 10 };
  const { call, received } = await relayTo((_request, response) => response.end('x'.repeat(11)), { limits });
  const refusal = await call({ body: 'x'.repeat(1e6) });
  expect([refusal.status, received]).toEqual([400, []]);
  expect(refusal.body).toContain('over 10 bytes');
  await expect(call({ body: 'x'.repeat(10) })).rejects.toMatchObject({ code: 'ECONNRESET' });
});

it('limits the requests under way', async () => {
  const { open, call } = await relayTo((_request, response) => response.write('a'), { limits: { atOnce: 1 } });
  const first = await open();
  expect((await call()).status).toBe(503);
  first.destroy();
  await expect.poll(async () => (await open()).destroy().statusCode).toBe(200);
});

it("lets a screen refuse a call, or answer in the model's place", async () => {
  const screen = ({ body }, response) => {
    if (String(body) === 'bad') throw new BridgeError('policy_denied', 'No.', 'Ask.');
    response.end('Ready.');
  };
  const { relay, received } = await relayTo(undefined, { screen });
  relay.close();
  const origin = await relay.listenOnLoopback();
  const post = async (body) => (await fetch(`${origin}/responses`, { method: 'POST', body })).text();
  expect([await post('bad'), await post('good'), received]).toEqual(['{"error":{"message":"No. Ask."}}', 'Ready.', []]);
});

const TURN = { body: '{"tools":[{"name":"shell"}]}' };

it.each([
  ['a refusal', 200, 'data: {"candidates":[{"finishReason": "SAFETY"}]}\n\n', { kind: 'refusal' }],
  ['an error in mid-reply', 200, 'data: {}\n\ndata: {"error":{"message":"overloaded"}}\n\n', { kind: 'error' }],
  ['a status', 500, '{}', { kind: 'status', status: 500 }],
  ['a cut', 200, undefined, { kind: 'error' }],
  ['nothing for words about those', 200, JSON.stringify({ text: '"finish_reason":"content_filter"\nevent: error\n' })],
  ['nothing for empty fields', 200, 'data: {"error":null,"refusal":null,"finish_reason":"stop"}\n\n'],
])('tells of %s in a turn, and of no side call', async (_case, status, body, trouble = undefined) => {
  const told = [];
  const answer = (_request, response) =>
    body ? response.writeHead(status).end(body) : response.write('data: {', () => response.destroy());
  const { call } = await relayTo(answer, { onTurn: (found) => told.push(found) });
  await call().catch(() => {});
  expect(told).toEqual([]);
  const reply = await call(TURN).catch(() => ({}));
  expect([reply.body, told.length > 0, told.at(-1)]).toEqual([body, true, trouble]);
});

it('tells of a turn that did not reach the provider', async () => {
  const told = [];
  const { call, provider } = await relayTo(undefined, { onTurn: (found) => told.push(found) });
  await provider.close();
  expect([(await call(TURN)).status, told]).toEqual([502, [{ kind: 'error' }]]);
});

it('finds a refusal once, wherever the reply is split', async () => {
  const reply = Buffer.from(`data: {"text":"${'é'.repeat(50)}"}\n\ndata: {"finish_reason":"content_filter"}\n\n`);
  const property = fc.asyncProperty(fc.uniqueArray(fc.nat(reply.length)), async (places) => {
    const cuts = [0, ...places.sort((a, b) => a - b), reply.length];
    const [chunks, told] = [Readable.from(cuts.slice(1).map((end, index) => reply.subarray(cuts[index], end))), []];
    expect(await buffer(watchReply(chunks, (found) => told.push(found), Boolean))).toEqual(reply);
    expect(told).toEqual([{ kind: 'refusal' }]);
  });
  await fc.assert(property, { seed: 17 });
});
