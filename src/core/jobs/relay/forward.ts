// One request's way to the provider, and its reply's way back.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { BridgeError, systemCode } from '../../base/errors.js';
import type { Headers, Route, Upstream } from './route.js';
import { CREDENTIAL_NAME, mask, maskStream, secretsOf } from './secrets.js';
import { type TroubleListener, watchReply } from './trouble.js';

export type Call = { method: string; path: string; query: string; headers: IncomingMessage['headers']; body: Buffer };

/**
 * Decides when a request is sent, and how often. `send` makes one try, and `hangUp` fires once the agent has left.
 * The reply that it returns goes to the agent.
 */
export type Pacing = (send: () => Promise<IncomingMessage>, hangUp: AbortSignal) => Promise<IncomingMessage>;

/** These describe one connection, and not the message. */
const OF_CONNECTION = /^(host|connection|keep-alive|te|trailer|transfer-encoding|upgrade|expect|content-length)$/;

/** With these a job could choose who is billed, reach another route, or get a reply that cannot be masked. */
const OWNERS_CHOICE =
  /^(openai-(organization|project)|chatgpt-account-id|accept-encoding|forwarded|x-(forwarded|original|rewrite)-.*|.*-override|x-http-method)$/;

/** Local servers take words such as "ollama" for a key, and masking those would spoil an answer. */
const MIN_KEY_CHARS_IN_ANSWER = 20;

type Manner = { maxBytes: number; pace?: Pacing; tell?: TroubleListener };

export async function forward(route: Route, call: Call, response: ServerResponse, manner: Manner): Promise<void> {
  const { pace = (once) => once() } = manner;
  const hangUp = new AbortController();
  response.once('close', () => hangUp.abort());
  if (response.destroyed) return;
  let upstream = await route.upstream(call.path);
  const ask = (): Promise<IncomingMessage> => pace(() => send(upstream, call, hangUp.signal), hangUp.signal);
  let reply = await ask();
  if (reply.statusCode === 401) {
    const renewed = await route.upstream(call.path, upstream);
    if (JSON.stringify(renewed) !== JSON.stringify(upstream)) {
      reply.destroy();
      upstream = renewed;
      reply = await ask();
    }
  }
  await passBack(reply, secretsOf(upstream), response, manner);
}

/** Node's own client follows no redirect, so the credential goes nowhere else. */
async function send(upstream: Upstream, call: Call, signal: AbortSignal): Promise<IncomingMessage> {
  const url = new URL(upstream.url);
  for (const [name, value] of new URLSearchParams(call.query)) {
    if (!CREDENTIAL_NAME.test(name) && !upstream.url.searchParams.has(name)) url.searchParams.append(name, value);
  }
  const headers = { ...passing(call.headers), ...upstream.headers, 'accept-encoding': 'identity' };
  const { request } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
  return new Promise<IncomingMessage>((resolve, reject) => {
    request(url, { method: call.method, headers, signal }, resolve).on('error', reject).end(call.body);
  }).catch((cause: unknown) => {
    const message = `The request to the provider at ${url.host} failed (${systemCode(cause)}).`;
    throw new BridgeError('unavailable', message, "Check the network, and the provider's address and key.");
  });
}

function passBack(reply: IncomingMessage, known: string[], response: ServerResponse, manner: Manner): Promise<void> {
  const { maxBytes, tell } = manner;
  const status = reply.statusCode ?? 502;
  if (status >= 300 && status < 400) {
    const message = `The provider answered with a redirect (${status}), which the relay does not follow.`;
    throw new BridgeError('config_invalid', message, "Put the final address in the agent's own settings.");
  }
  if ((reply.headers['content-encoding'] ?? 'identity') !== 'identity') {
    const message = `The provider compressed its reply (${status}) unasked, so it cannot be checked for the key.`;
    throw new BridgeError('agent_error', message, 'Switch that off at the provider.');
  }
  const secrets = status < 300 ? known.filter(({ length }) => length >= MIN_KEY_CHARS_IN_ANSWER) : known;
  const headers = Object.entries(passing(reply.headers)).filter(([, value]) => mask(value, secrets) === value);
  response.writeHead(status, Object.fromEntries(headers)).flushHeaders();
  const chunks = upTo(maxBytes, reply);
  tell?.(status < 300 ? undefined : { kind: 'status', status });
  const watched = tell && status < 300 ? watchReply(chunks, tell, () => response.destroyed) : chunks;
  return pipeline(maskStream(watched, secrets), response);
}

function passing(headers: IncomingMessage['headers']): Headers {
  const dropped = [OF_CONNECTION, OWNERS_CHOICE, CREDENTIAL_NAME];
  const kept = Object.entries(headers).filter(([name]) => !dropped.some((pattern) => pattern.test(name)));
  return Object.fromEntries(kept.map(([name, value]) => [name, String(value)]));
}

async function* upTo(maxBytes: number, chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw new RangeError('The reply is too large.');
    yield chunk;
  }
}
