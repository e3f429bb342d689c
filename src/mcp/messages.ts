// Classifies an incoming message as legacy MCP, modern MCP or invalid, the same way on every transport.
import { ErrorCode, type JSONRPCMessage, JSONRPCMessageSchema } from '@modelcontextprotocol/sdk/types.js';
import { dig, digString, parseJson } from '../core/base/text/json.js';
import { describeBadParams, withoutNulls } from './params.js';
import { asRequestId, type RequestId, RequestIdFinder } from './request-id.js';

/** `auto` also serves MCP 2026-07-28, choosing for each message. */
export const PROTOCOLS = ['legacy', 'auto'] as const;

export type Protocol = (typeof PROTOCOLS)[number];

export type Refusal = { jsonrpc: '2.0'; id: RequestId | null; error: { code: number; message: string } };

export type Sorted = { kind: 'legacy' | 'modern'; message: JSONRPCMessage } | { kind: 'refused'; reply: Refusal };

/** `noun` is what the transport calls one message, for errors. */
export function sortMessage(text: string, protocol: Protocol, noun: string): Sorted {
  const written = parseJson(text);
  const id = written === undefined ? new RequestIdFinder().push(Buffer.from(text)).id : asRequestId(dig(written, 'id'));
  const refuse = (code: ErrorCode, message: string): Sorted => ({ kind: 'refused', reply: refusal(id, code, message) });
  if (written === undefined) return refuse(ErrorCode.ParseError, `The ${noun} is not JSON.`);

  const value = withoutNulls(written);
  const method = digString(value, 'method');
  const { data: message } = JSONRPCMessageSchema.safeParse(value);
  const statesVersion = dig(value, 'params', '_meta', 'io.modelcontextprotocol/protocolVersion') !== undefined;
  const kind = message && statesVersion && protocol === 'auto' ? 'modern' : 'legacy';
  if (id !== null && method !== undefined) {
    // Newer clients fall back to `initialize` on "Method not found", so send that even if the parameters are bad.
    if (kind === 'legacy' && method === 'server/discover') return refuse(ErrorCode.MethodNotFound, 'Method not found');
    const problem = describeBadParams(method, dig(value, 'params'));
    if (problem) return refuse(ErrorCode.InvalidParams, problem);
  }
  // `withoutNulls` drops a null id, so such a request would look like a notification and be silently ignored.
  const lacksId = dig(written, 'id') === null && method !== undefined && !method.startsWith('notifications/');
  return message && !lacksId
    ? { kind, message }
    : refuse(ErrorCode.InvalidRequest, `The ${noun} is not a JSON-RPC 2.0 message.`);
}

export function refusal(id: Refusal['id'], code: ErrorCode, message: string): Refusal {
  return { jsonrpc: '2.0', id, error: { code, message } };
}
