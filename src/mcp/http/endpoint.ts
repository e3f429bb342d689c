// Stateless streamable HTTP: each POST is one message, and its reply is the response.

import { text } from 'node:stream/consumers';
import type { HttpBindings } from '@hono/node-server';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  CallToolRequestSchema,
  ErrorCode,
  type JSONRPCRequest,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/sdk/types.js';
import type { Context } from 'hono';
import type { SignedIn } from '../../owner/auth/gate.js';
import { type Protocol, refusal, sortMessage } from '../messages.js';
import { callTool, type Notify, type Offer } from '../offer.js';
import { createServer } from '../server.js';
import { respond } from './reply.js';

export type McpEnv = SignedIn & { Bindings: HttpBindings };

export async function answerPost(c: Context<McpEnv>, offer: Offer, protocol: Protocol): Promise<Response> {
  if (!/^application\/json\s*(;|$)/i.test(c.req.header('content-type') ?? '')) {
    return c.json(refusal(null, ErrorCode.InvalidRequest, 'Send Content-Type: application/json.'), 415);
  }
  const sorted = sortMessage(await readBody(c), protocol, 'body');
  if (sorted.kind === 'refused') {
    const wellFormed = [ErrorCode.MethodNotFound, ErrorCode.InvalidParams].includes(sorted.reply.error.code);
    return c.json(sorted.reply, wellFormed ? 200 : 400);
  }
  const { kind, message } = sorted;
  if (kind === 'modern') return (await import('./modern.js')).answerModern(c.req.raw, message, offer);
  if (!('method' in message && 'id' in message)) return c.body(null, 202);

  const version = c.req.header('mcp-protocol-version');
  if (version && message.method !== 'initialize' && !SUPPORTED_PROTOCOL_VERSIONS.includes(version)) {
    const problem = `Without a version in _meta, MCP-Protocol-Version must be one of ${SUPPORTED_PROTOCOL_VERSIONS.join(', ')}.`;
    return c.json(refusal(message.id, ErrorCode.InvalidRequest, problem), 400);
  }
  return respond(c, (notify) => answer(c, offer, message, notify));
}

/** Reads from Node's stream, which is faster than Hono's Request. `limitBody` has already read a chunked body. */
function readBody({ req, env: { incoming } }: Context<McpEnv>): Promise<string> {
  return req.header('transfer-encoding') ? req.text() : text(incoming);
}

/** Tool calls, the bulk of the traffic, skip the SDK server. Hanging up ends a client's wait, but not its job. */
async function answer(
  { env: { outgoing } }: Context<McpEnv>,
  offer: Offer,
  request: JSONRPCRequest,
  notify?: Notify,
): Promise<object> {
  const { data: call } = CallToolRequestSchema.safeParse(request);
  if (!call || call.params.task) return askServer(offer, request);
  const hangUp = new AbortController();
  outgoing.once('close', () => outgoing.writableFinished || hangUp.abort());
  return {
    jsonrpc: '2.0',
    id: request.id,
    result: await callTool(offer, call.params, undefined, hangUp.signal, notify),
  };
}

/** Each request gets a new SDK server, since different requests may carry the same id. */
function askServer(offer: Offer, request: JSONRPCRequest): Promise<object> {
  return new Promise((resolve, reject) => {
    const transport: Transport = {
      start: async () => transport.onmessage?.(request),
      send: async (reply) => resolve(reply),
      close: async () => {},
    };
    createServer(offer).connect(transport).catch(reject);
  });
}
