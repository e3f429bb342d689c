// Names resolve through the table below, and every connection goes to a server of the test's own.
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished, vi } from 'vitest';
import { startProxy } from '../../../../src/core/os/sandbox/proxy.js';
import { listen } from '../../../support/loopback.js';
import { scratch } from '../../../support/scratch.js';

const lookups = vi.hoisted(() => []);
vi.mock('node:dns/promises', () => ({
  async lookup(name) {
    lookups.push(name);
    if (name.startsWith('unknown')) throw Object.assign(new Error(), { code: 'ENOTFOUND' });
    return [{ address: '127.0.0.1', family: 4 }];
  },
}));

async function setUp(env = {}) {
  lookups.length = 0;
  const site = await listen(async (request, response) => {
    const { url, headers } = request;
    response.end(JSON.stringify({ url, headers, body: await text(request) }));
  });
  const [folder, allowed, refused] = [scratch(), [], []];
  const proxy = await startProxy({ folder }, { allowed: () => allowed, onRefused: (host) => refused.push(host), env });
  onTestFinished(() => Promise.all([proxy.close(), site.close()]));
  const socketPath = join(folder, 'run/proxy.sock');
  return {
    ...{ site, port: site.port, allowed, refused, socketPath },
    async post(path, headers = {}) {
      const sent = request({ socketPath, path, headers, method: 'POST', agent: false });
      sent.write('in ');
      const [answer] = await once(sent.end('pieces'), 'response');
      return { status: answer.statusCode, body: await text(answer) };
    },
    /** What follows the request is sent at once, without waiting for the tunnel. */
    tunnel(authority) {
      const socket = connect(socketPath);
      socket.write(`CONNECT ${authority} HTTP/1.1\r\n\r\nGET /inner HTTP/1.0\r\n\r\n`);
      return text(socket);
    },
  };
}

it('refuses a host without resolving it, reports it once, and passes it once it is allowed', async () => {
  const { port, allowed, refused, post, tunnel } = await setUp();
  expect(await post(`http://a.test:${port}/`)).toEqual({
    status: 403,
    body: `The owner has not allowed this job to reach a.test:${port}.\n`,
  });
  expect(await tunnel(`a.test:${port}`)).toMatch(/^HTTP\/1.1 403/);
  expect([refused, lookups]).toEqual([[`a.test:${port}`], []]);

  allowed.push(`a.test:${port}`, `127.0.0.1:${port}`);
  expect(await tunnel(`a.test:${port}`)).toMatch(/^HTTP\/1.1 200 .*"url":"\/inner"/s);
  expect(lookups).toEqual(['a.test']);
  const { body } = await post(`http://a.test:${port}/x?y`, {
    host: 'other.test',
    'proxy-authorization': 'x',
    kept: '1',
  });
  expect(JSON.parse(body)).toEqual({
    url: '/x?y',
    body: 'in pieces',
    headers: { host: `a.test:${port}`, kept: '1', connection: 'close', 'transfer-encoding': 'chunked' },
  });
});

it('reaches a local address only when the address itself is named', async () => {
  const { port, allowed, refused, tunnel } = await setUp();
  allowed.push(...['*', '*.b.test', 'c.test', 'localhost'].map((host) => `${host}:${port}`));
  for (const host of ['a.b.test', 'c.test', '127.0.0.1', '2130706433']) {
    expect(await tunnel(`${host}:${port}`), host).toMatch(/^HTTP\/1.1 403/);
  }
  expect(refused).toEqual([`a.b.test:${port}`, `127.0.0.1:${port}`]);
  expect(await tunnel(`localhost:${port}`)).toMatch(/^HTTP\/1.1 200/);
});

it('answers bad requests and dead hosts, and bounds what it reports', async () => {
  const { site, port, allowed, refused, post, tunnel } = await setUp();
  for (const path of ['/', 'https://a.test/', 'ftp://a.test/']) expect((await post(path)).status).toBe(400);
  expect(await tunnel('a.test:99999')).toMatch(/^HTTP\/1.1 400/);
  allowed.push('unknown.test', `127.0.0.1:${port}`);
  expect(await tunnel('unknown.test:443')).toMatch(/^HTTP\/1.1 502.*ENOTFOUND/s);
  await site.close();
  expect(await post(site.url)).toEqual({ status: 502, body: 'The host could not be reached (ECONNREFUSED).\n' });
  for (let index = 0; index < 60; index++) await tunnel(`host${index}.test:443`);
  expect(refused).toHaveLength(50);
});

it('holds 256 connections at most', async () => {
  const { socketPath, tunnel } = await setUp();
  for (let index = 0; index < 256; index++)
    await once(
      connect(socketPath).on('error', () => {}),
      'connect',
    );
  expect(await tunnel('a.test:443').catch(() => '')).toBe('');
});

it("goes through the owner's proxy with its login, except for NO_PROXY", async () => {
  const seen = [];
  const note = ({ url, headers }) => seen.push([url, atob(headers['proxy-authorization'].slice(6))]);
  const upstream = createServer((request, response) => response.end(`upstream ${note(request)}`));
  upstream.on('connect', (request, socket) => socket.resume().end(`HTTP/1.1 200 OK\r\n\r\nupstream ${note(request)}`));
  await once(upstream.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => upstream.close());
  const url = `http://me:p%40ss@127.0.0.1:${upstream.address().port}`;
  const { port, allowed, post, tunnel } = await setUp({
    HTTPS_PROXY: url,
    http_proxy: url,
    NO_PROXY: 'x, .direct.test',
  });
  allowed.push('unknown.test', '*', `a.direct.test:${port}`, `127.0.0.1:${port}`);

  expect(await tunnel('unknown.test:443')).toMatch(/upstream 1$/);
  expect((await post('http://unknown.test/x')).body).toBe('upstream 2');
  expect(await tunnel(`a.direct.test:${port}`)).toContain('/inner');
  for (const host of ['unknown-intranet', 'resolves-locally.test'])
    expect(await tunnel(`${host}:443`)).toContain(' 403 ');
  expect(seen).toEqual([
    ['unknown.test:443', 'me:p@ss'],
    ['http://unknown.test/x', 'me:p@ss'],
  ]);
});
