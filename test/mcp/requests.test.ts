// MCP's own fields and errors, in both protocol eras and on both transports of the built product.
import { beforeAll, describe, expect, it } from 'vitest';
import { writeHome } from '../support/bridge.js';
import { runCli } from '../support/cli.js';
import { send, startHttp } from '../support/http.js';
import { scratch } from '../support/scratch.js';
import { closeLater } from '../support/setups.js';

const TOKEN = 'a-long-enough-token';
const MODERN = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': { roots: null },
  'io.modelcontextprotocol/clientInfo': null,
};
const hello = {
  protocolVersion: '2025-11-25',
  capabilities: { roots: null },
  clientInfo: { name: 'raw', version: '1' },
};
const name = 'hands_health';

/** The method, its parameters, and the error's code and message if there is to be one. */
const CASES = [
  ['initialize', { ...hello, clientInfo: { ...hello.clientInfo, title: null }, _meta: null }],
  ['ping', null],
  ['tools/list', { cursor: null }],
  ['tools/call', { name, arguments: null, task: null, _meta: null }],
  ['tools/call', { name, _meta: { progressToken: null } }],
  ['tools/list', { cursor: null, _meta: MODERN }],
  ['tools/call', { name, arguments: null, _meta: { ...MODERN, progressToken: null } }],
  ['no/such', {}, -32601, 'Method not found'],
  ['no/such', { _meta: MODERN }, -32601, 'Method not found'],
  ['initialize', {}, -32602, 'Invalid params: params.protocolVersion must be of type string.'],
  ['ping', [], -32602, 'Invalid params: params must be of type object.'],
  ['tools/list', { cursor: 5 }, -32602, 'Invalid params: params.cursor must be of type string.'],
  ['tools/call', undefined, -32602, 'Invalid params: params must be of type object.'],
  ['tools/call', { name, arguments: [] }, -32602, 'Invalid params: params.arguments must be of type object.'],
  ['tools/call', { name: 5, _meta: MODERN }, -32602, 'Invalid params: params.name must be of type string.'],
].map(([method, params, code, message], id) => ({
  request: { jsonrpc: '2.0', id, method, params },
  error: code && { code, message },
}));

async function overStdio(messages) {
  const input = `${messages.map((message) => JSON.stringify(message)).join('\n')}\n`;
  const { stdout } = await runCli(['serve', '--protocol', 'auto', '--home', writeHome(scratch())], { input });
  return stdout.split('\n').map((line) => JSON.parse(line));
}

async function overHttp(messages) {
  const server = await startHttp(writeHome(scratch(), { auth: { token: TOKEN } }));
  closeLater(server.close);
  const post = async (json) => {
    const modern = json.params?._meta?.['io.modelcontextprotocol/protocolVersion'];
    const headers = {
      authorization: `Bearer ${TOKEN}`,
      accept: 'application/json, text/event-stream',
      ...(modern && { 'mcp-protocol-version': modern, 'mcp-method': json.method, 'mcp-name': name }),
    };
    return (await send(server.port, '/mcp', { json, headers })).body;
  };
  return Promise.all(messages.map(post));
}

describe.each([
  ['stdio', overStdio],
  ['HTTP', overHttp],
])('over %s', (_transport, exchange) => {
  let replies;

  beforeAll(async () => {
    replies = await exchange(CASES.map(({ request }) => request));
  });

  it.each(CASES)('answers $request.method with $request.params', ({ request, error }) => {
    const reply = replies.find(({ id }) => id === request.id);
    expect(reply.error).toEqual(error);
    expect(reply.result?.isError).not.toBe(true);
  });
});

it.each([
  ['legacy', undefined],
  ['modern', MODERN],
])('lets a late cancellation pass by a later %s request with the same id', async (_era, _meta) => {
  const cancel = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 7, reason: null } };
  const call = (label) => {
    const params = { name: 'bridge_context_create', arguments: { label }, _meta };
    return { jsonrpc: '2.0', id: 7, method: 'tools/call', params };
  };
  const replies = await overStdio([call('earlier'), cancel, call('later')]);
  expect(replies.at(-1).result.structuredContent.label).toBe('later');
});
