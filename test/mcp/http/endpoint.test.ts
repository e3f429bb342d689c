import { Client as ModernClient, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { beforeAll, describe, expect, it } from 'vitest';
import { MAX_STREAMS_PER_CLIENT } from '../../../src/mcp/http/sse.js';
import { rpc, send } from '../../support/http.js';
import { ISSUER } from '../../support/oauth.js';
import { closeLater } from '../../support/setups.js';
import { oauthHome, oauthServer, serveBuilt } from '../oauth/support.js';

const TOKEN = 'a-long-enough-token';
const headers = { authorization: `Bearer ${TOKEN}` };
const PING = { jsonrpc: '2.0', id: 1, method: 'ping' };

let server;

beforeAll(async () => {
  const http = {
    sse: true,
    max_body_bytes: 2048,
    allowed_hosts: ['Extra.test'],
    allowed_origins: ['https://page.test'],
  };
  server = await oauthServer({ auth: { token: TOKEN }, http });
});

const post = (options, path = '/mcp') =>
  send(server.port, path, { ...options, headers: { ...headers, ...options.headers } });

describe('POST /mcp', () => {
  it.each(['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25'])('speaks %s with no session', async (version) => {
    const hello = { protocolVersion: version, capabilities: {}, clientInfo: { name: 'raw', version: '1' } };
    const initialized = await rpc(server.port, TOKEN, 'initialize', hello);
    expect(initialized.body.result.protocolVersion).toBe(version);
    expect(initialized.headers).not.toHaveProperty('mcp-session-id');
    const { body } = await rpc(server.port, TOKEN, 'tools/list', {}, { headers: { 'mcp-protocol-version': version } });
    const securitySchemes = [{ type: 'oauth2', scopes: ['hermes:core', 'hermes:ask'] }];
    expect(body.result.tools[0]).toMatchObject({ securitySchemes, _meta: { securitySchemes } });
  });

  it('speaks 2026-07-28 from the same tools, within the grant', async () => {
    const { access_token } = await server.visitor().signIn(server.password, { toolsets: ['core'] });
    const client = new ModernClient({ name: 'modern', version: '1' }, { versionNegotiation: { mode: 'auto' } });
    const requestInit = { headers: { authorization: `Bearer ${access_token}` } };
    await client.connect(
      new StreamableHTTPClientTransport(new URL(`http://127.0.0.1:${server.port}/mcp`), { requestInit }),
    );
    closeLater(() => client.close());
    expect(client.getNegotiatedProtocolVersion()).toBe('2026-07-28');
    expect((await client.listTools()).tools).toHaveLength(27);
    const created = await client.callTool({ name: 'bridge_context_create', arguments: { label: 'modern' } });
    expect(created.structuredContent.label).toBe('modern');
    expect((await client.callTool({ name: 'get_job', arguments: { job_id: 'x' } })).content[0].text).toContain(
      'no tool of that name',
    );
    expect((await rpc(server.port, TOKEN, 'tools/call', { name: 'bridge_context_recent' })).text).not.toContain(
      'modern',
    );
  });

  it.each([
    ['a notification', { json: { jsonrpc: '2.0', method: 'notifications/initialized' } }, 202, undefined],
    ['discovery with no version', { json: { ...PING, method: 'server/discover' } }, 200, -32601],
    ['text that is not JSON', { body: '{' }, 400, -32700],
    ['an empty body', { body: '' }, 400, -32700],
    ['a batch', { json: [PING] }, 400, -32600],
    ['a form', { form: { a: 'b' } }, 415, -32600],
    ['an unknown version', { json: PING, headers: { 'mcp-protocol-version': '1999-01-01' } }, 400, -32600],
    ['GET', {}, 405, undefined],
    ['DELETE', { method: 'DELETE' }, 200, undefined],
  ])('answers %s', async (_name, options, status, code) => {
    const response = await post(options);
    expect([response.status, response.body.error?.code]).toEqual([status, code]);
  });

  it('replies with one event to a client that takes nothing else, also at /mcp/', async () => {
    const { text } = await post({ json: PING, headers: { accept: 'text/event-stream' } }, '/mcp/');
    expect(text).toBe('event: message\ndata: {"result":{},"jsonrpc":"2.0","id":1}\n\n');
  });
});

describe('the guards', () => {
  it.each([
    [{ host: 'bridge.test' }, 200, ''],
    [{ host: 'EXTRA.test:443' }, 200, ''],
    [{ origin: ISSUER }, 200, ''],
    [{ host: 'other.test' }, 403, 'http.allowed_hosts'],
    [{ host: 'bridge.test.other.test' }, 403, 'http.allowed_hosts'],
    [{ host: 'other.test', 'x-forwarded-host': 'bridge.test' }, 403, 'http.allowed_hosts'],
    [{ origin: 'https://other.test' }, 403, 'http.allowed_origins'],
    [{ origin: 'http://localhost:1' }, 403, 'http.allowed_origins'],
    [{ origin: 'null' }, 403, 'http.allowed_origins'],
    [{ authorization: `Bearer ${TOKEN}x` }, 401, 'wrong'],
    [{ authorization: `bearer ${TOKEN}` }, 200, ''],
  ])('answer %j with %i', async (sent, status, named) => {
    const response = await post({ json: PING, headers: sent });
    expect(response.status).toBe(status);
    expect(response.text).toContain(named);
  });

  it('let a listed page through its preflight, and /healthz through with no token', async () => {
    const origin = 'https://page.test';
    const preflight = await send(server.port, '/mcp', {
      method: 'OPTIONS',
      headers: { origin, 'access-control-request-method': 'POST' },
    });
    expect([preflight.status, preflight.headers['access-control-allow-origin']]).toEqual([204, origin]);
    const token = await send(server.port, '/oauth/token', {
      form: { grant_type: 'refresh_token', client_id: 'x' },
      headers: { origin },
    });
    expect([token.body.error, token.headers['access-control-allow-origin']]).toEqual(['invalid_client', origin]);
    expect((await send(server.port, '/healthz')).body).toEqual({ ok: true, version: expect.any(String) });
  });

  it.each([{}, { 'transfer-encoding': 'chunked' }])(
    'take a body at the limit and none past it (%j)',
    async (framing) => {
      const statusAt = async (bytes) =>
        (await post({ body: JSON.stringify(PING).padEnd(bytes), headers: framing })).status;
      expect([await statusAt(2048), await statusAt(2049)]).toEqual([200, 413]);
    },
  );

  it('slow down one client, and not the next', async () => {
    const own = await oauthServer({ auth: { token: TOKEN }, http: { requests_per_minute: 2 } });
    expect([await own.statusFor(TOKEN), await own.statusFor(TOKEN)]).toEqual([200, 200]);
    const refused = await rpc(own.port, TOKEN, 'ping');
    expect([refused.status, Number(refused.headers['retry-after']) > 0]).toEqual([429, true]);
    expect(await own.statusFor((await own.visitor().signIn(own.password)).access_token)).toBe(200);
  });
});

describe('with --no-auth', () => {
  const local = { auth: { issuer: undefined, public_clients: false }, http: { allowed_hosts: ['extra.test'] } };

  it('nothing is served that came through a proxy', async () => {
    const { port } = await serveBuilt(oauthHome(local).home, ['--no-auth']);
    expect((await rpc(port, undefined, 'tools/list')).body.result.tools[0].securitySchemes).toEqual([
      { type: 'noauth' },
    ]);
    for (const name of ['forwarded', 'x-forwarded-for', 'cf-ray', 'tailscale-funnel-request', 'via', 'host']) {
      const { status, text } = await rpc(port, undefined, 'ping', {}, { headers: { [name]: 'extra.test' } });
      expect([name, status, text.includes('--no-auth')]).toEqual([name, 403, true]);
    }
  });

  it('the server does not start off loopback, or with an issuer', async () => {
    await expect(serveBuilt(oauthHome(local).home, ['--no-auth', '--host', '0.0.0.0'])).rejects.toThrow(
      'cannot listen on 0.0.0.0',
    );
    await expect(serveBuilt(oauthHome().home, ['--no-auth'])).rejects.toThrow('auth.issuer');
  });
});

describe('the SSE transport', () => {
  const url = () => new URL(`http://127.0.0.1:${server.port}/sse`);

  async function openStream(token) {
    const stop = new AbortController();
    const response = await fetch(url(), { headers: { authorization: `Bearer ${token}` }, signal: stop.signal });
    closeLater(() => stop.abort());
    const first = new TextDecoder().decode((await response.body.getReader().read()).value);
    return { status: response.status, endpoint: /data: (.*)/.exec(first)?.[1], close: () => stop.abort() };
  }

  it('serves the official client', async () => {
    const client = new Client({ name: 'old', version: '1' });
    await client.connect(new SSEClientTransport(url(), { requestInit: { headers } }));
    expect((await client.callTool({ name: 'hands_health' })).structuredContent.status).toBe('disabled');
    await client.close();
  });

  it('needs a token, keeps each client to its own streams, and limits their number', async () => {
    expect((await send(server.port, '/sse')).status).toBe(401);
    const { access_token } = await server.visitor().signIn(server.password);
    const streams = [];
    while (streams.length < MAX_STREAMS_PER_CLIENT) streams.push(await openStream(access_token));
    const { endpoint, close } = streams[0];
    expect((await post({ json: PING }, endpoint)).status).toBe(404);
    expect((await post({ json: PING, headers: { authorization: `Bearer ${access_token}` } }, endpoint)).status).toBe(
      202,
    );
    expect((await openStream(access_token)).status).toBe(429);
    close();
    await expect.poll(async () => (await openStream(access_token)).status).toBe(200);
  });

  it('is off unless asked for', async () => {
    expect((await send((await oauthServer({ auth: { token: TOKEN } })).port, '/sse', { headers })).status).toBe(404);
  });
});
