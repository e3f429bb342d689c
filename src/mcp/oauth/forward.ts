// oidc-provider never sees a request as it came, but a copy that holds only what we pass on. Its origin comes from
// the settings, so no Host or forwarding header can steer a redirect.
import { IncomingMessage, type ServerResponse } from 'node:http';
import { Socket } from 'node:net';
import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type { Context } from 'hono';
import type Provider from 'oidc-provider';

export type NodeContext = Context<{ Bindings: HttpBindings }>;

const PASSED_HEADERS = ['authorization', 'cookie', 'origin'];

/** Lets the provider answer. `params` are the query of a GET, or the form of a POST. */
export async function forward(
  c: NodeContext,
  provider: Provider,
  origin: string,
  params?: URLSearchParams,
): Promise<Response> {
  await provider.callback()(...copyExchange(c, origin, params));
  return RESPONSE_ALREADY_SENT;
}

export function copyExchange(
  c: NodeContext,
  origin: string,
  params?: URLSearchParams,
): [IncomingMessage, ServerResponse] {
  const { host, protocol } = new URL(origin);
  const { method, path } = c.req;
  const request = new IncomingMessage(new Socket());
  request.method = method;
  request.url = params && method !== 'POST' ? `${path}?${params}` : path;
  request.headers = { host, accept: 'application/json', 'x-forwarded-proto': protocol.slice(0, -1) };
  for (const name of PASSED_HEADERS) request.headers[name] = c.req.header(name);
  if (params && method === 'POST') {
    const form = params.toString();
    request.headers['content-type'] = 'application/x-www-form-urlencoded';
    request.headers['content-length'] = String(form.length);
    request.push(form);
  }
  request.push(null);
  return [request, c.env.outgoing];
}
