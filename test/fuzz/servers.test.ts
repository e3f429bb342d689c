// The servers that a job can talk to, fed damaged requests. An error that nobody catches would end the supervisor, and fails the run.

import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { ModelRelay } from '../../src/core/jobs/relay/relay.js';
import { keyHeader, MODEL_CALLS, urlBelow } from '../../src/core/jobs/relay/route.js';
import { parseHostPattern } from '../../src/core/os/sandbox/hosts.js';
import { startProxy } from '../../src/core/os/sandbox/proxy.js';
import { listen } from '../support/loopback.js';
import { scratch } from '../support/scratch.js';
import { damagedBytes } from './mutate.js';
import { SECRET } from './samples.js';

const COUNT = 1000;
/** An answer that takes longer is not waited for, since a damaged request may promise bytes that never come. */
const PATIENCE_MS = 100;
const AT_ONCE = 6;

// Whatever the proxy decides, it resolves no real name, and connects only to the test's own site.
const seen = vi.hoisted(() => ({ names: new Set(), dialled: new Set(), sitePort: 0 }));
vi.mock('node:dns/promises', () => ({
  async lookup(name) {
    seen.names.add(name);
    return [{ address: '127.0.0.1', family: 4 }];
  },
}));
vi.mock('node:net', async (original) => {
  const net = await original();
  const connect = (options) => {
    if (options.path) return net.connect(options);
    seen.dialled.add(`${options.host}:${options.port}`);
    return net.connect({ host: '127.0.0.1', port: seen.sitePort, allowHalfOpen: true });
  };
  return { ...net, connect };
});

/** Returns all that came back. */
async function exchange(path, bytes, patienceMs = PATIENCE_MS) {
  const socket = connect({ path }).setEncoding('latin1');
  let reply = '';
  socket.on('error', () => {}).on('data', (text) => (reply += text));
  socket.setTimeout(patienceMs, () => socket.destroy()).write(bytes);
  await new Promise((done) => socket.once('close', done));
  return reply;
}

/** Sends the damaged samples, and returns each reply. */
async function flood(path, samples) {
  const inputs = damagedBytes(samples, COUNT);
  const replies = [];
  const send = async () => {
    for (const bytes of inputs) replies.push(await exchange(path, bytes));
  };
  await Promise.all(Array.from({ length: AT_ONCE }, send));
  return replies;
}

const statusesOf = (replies) => [...new Set(replies.map((reply) => reply.slice(9, 12)))];
const http = (line, headers, body = '') =>
  `${line} HTTP/1.1\r\n${headers.map((each) => `${each}\r\n`).join('')}\r\n${body}`;
const CHUNKED = ['Transfer-Encoding: chunked', 'Expect: 100-continue', 'Connection: close'];

it('the proxy reaches only what is allowed, and goes on working', { timeout: 120_000 }, async () => {
  const site = await listen((request, response) => request.resume().on('end', () => response.end('site')));
  seen.sitePort = site.port;
  const [folder, refused] = [scratch(), []];
  const allowed = () => ['a.test:8080', '127.0.0.1:8080'];
  const proxy = await startProxy({ folder }, { allowed, onRefused: (host) => refused.push(host), env: {} });
  onTestFinished(() => Promise.all([proxy.close(), site.close()]));
  const path = join(folder, 'run/proxy.sock');
  const plain = http('GET http://a.test:8080/a?b', ['Host: b.test', 'Proxy-Connection: close']);

  const replies = await flood(path, [
    plain,
    plain + http('GET http://b.test:8080/', ['Host: a.test']),
    http('POST http://b.test@a.test:8080/', ['Host: a.test', ...CHUNKED], '2\r\nab\r\n0\r\n\r\n'),
    http('GET http://a.test:8080/', ['Host: a.test', 'Connection: upgrade', 'Upgrade: websocket']),
    ...['a.test:8080', 'a.test.b.test:8080', 'a.test:8081'].map((to) =>
      http(`CONNECT ${to}`, [], 'GET / HTTP/1.0\r\n\r\n'),
    ),
  ]);
  expect(statusesOf(replies)).toEqual(expect.arrayContaining(['200', '400', '403']));
  expect([[...seen.names], [...seen.dialled]]).toEqual([['a.test'], ['a.test:8080']]);
  // The owner is offered these in a command.
  expect(refused.map(parseHostPattern)).toEqual(refused);
  expect(refused.filter((host) => !/^\w[\w.:-]*$/.test(host))).toEqual([]);
  expect(await exchange(path, plain, 30_000)).toMatch(/^HTTP\/1.1 200 .*site/s);
});

it('the relay passes only calls to a model, keeps the key, and goes on working', { timeout: 120_000 }, async () => {
  const received = [];
  const provider = await listen((request, response) => {
    received.push(request);
    // As a provider does that quotes the key. The padding fills a connection that nobody reads.
    const quote = JSON.stringify(request.headers);
    request.resume().on('end', () => response.setHeader('x-quote', SECRET).end(quote.padEnd(100_000)));
  });
  const upstream = async (path) => ({ url: urlBelow(provider.url, path), headers: keyHeader(path, SECRET) });
  const relay = new ModelRelay({ calls: MODEL_CALLS, upstream }, { limits: { requests: Infinity }, onTurn() {} });
  const path = join(scratch(), 'relay.sock');
  await once(relay.server.listen(path), 'listening');
  onTestFinished(() => relay.close());
  onTestFinished(provider.close);
  const own = ['Host: relay', 'Authorization: Bearer own'];
  const turn = (...more) =>
    http('POST /responses?key=own&a=b', [...own, 'Content-Length: 14', ...more], '{"tools":[{}]}');

  const replies = await flood(path, [
    turn('Connection: close'),
    turn() + turn() + turn('Connection: close'),
    http('POST /v1/messages', [...own, ...CHUNKED], '2\r\n{}\r\n0\r\n\r\n'),
    http('POST /models/a.b:generateContent', [...own, 'Content-Length: 0', 'Connection: close']),
    http('GET /models/../files', [...own, 'Connection: close']),
  ]);
  expect(statusesOf(replies)).toEqual(expect.arrayContaining(['200', '400', '404']));
  expect(replies.filter((reply) => reply.includes(SECRET))).toEqual([]);
  const calls = new Set(received.map(({ method, url }) => `${method} ${url.split('?')[0]}`));
  expect([...calls].filter((call) => !MODEL_CALLS.test(call))).toEqual([]);
  expect(received.filter(({ headers }) => headers.authorization?.includes('own'))).toEqual([]);
  // No request that was given up may go on counting as under way.
  await expect.poll(() => relay.underWay, { timeout: 10_000 }).toBe(0);
  expect(await exchange(path, turn('Connection: close'), 30_000)).toMatch(/^HTTP\/1.1 200 .*REDACTED/s);
});
