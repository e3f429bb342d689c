// A job's only way to other hosts: an HTTP proxy that runs outside the sandbox, and passes on what the owner allowed.
import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import {
  createServer,
  request as httpRequest,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
  STATUS_CODES,
} from 'node:http';
import { connect, type LookupFunction, type Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { systemCode } from '../../base/errors.js';
import { type Environment, inheritedEnvironment } from '../environment.js';
import { listenForSandbox } from './folder.js';
import { addressAsHost, formatTarget, matchHost, mayReach, readTarget, type Target, withoutBrackets } from './hosts.js';
import { PROXY, type Sandbox } from './sandbox.js';
import { splice } from './splice.js';
import { askUpstream, tunnelThrough, upstreamFor } from './upstream.js';

export type ProxyOptions = {
  /** Asked at each request, so a host that is allowed while the job runs works at once. */
  allowed(): string[] | Promise<string[]>;
  /** Told once of each pattern that would have let a request through, up to MAX_REPORTED of them. */
  onRefused(pattern: string): void;
  /** Where the owner's HTTPS_PROXY, HTTP_PROXY and NO_PROXY are read. By default, this process's variables. */
  env?: Environment;
};

type Route = { target: Target; addresses: LookupAddress[]; upstream?: URL };
type Router = (authority: string, scheme: 'http' | 'https') => Promise<Route>;

const MAX_CONNECTIONS = 256;
export const MAX_REPORTED = 50;
const CONNECT_MS = 30_000;
const IDLE_MS = 600_000;
const ONE_HOP_HEADERS = /^(connection|keep-alive|proxy-.*|te|trailer|upgrade|expect)$/;

class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** `close` also cuts open connections. */
export async function startProxy(
  sandbox: Pick<Sandbox, 'folder'>,
  options: ProxyOptions,
): Promise<{ close(): Promise<void> }> {
  const route = router(options);
  const clients = new Set<Socket>();
  const server = createServer({ requestTimeout: 0, headersTimeout: CONNECT_MS });
  server.maxConnections = MAX_CONNECTIONS;
  server.on('connection', (client) => {
    clients.add(client);
    client.on('error', () => {}).on('close', () => clients.delete(client));
  });
  server.timeout = IDLE_MS;
  server.on('request', (request, response) => {
    // One request for each connection, or MAX_CONNECTIONS would bound nothing. A second has no socket of its own.
    if (!response.socket) request.socket.destroy();
    else relay(route, request, response).catch((error) => refuse(response, error));
  });
  server.on('connect', (request, client, head) => {
    tunnel(route, request, client, head).catch((error) => {
      const { status, message } = toRefusal(error);
      client.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n\r\n${message}\n`, () => client.destroy());
    });
  });
  await listenForSandbox(sandbox, PROXY.name, server);
  return {
    async close(): Promise<void> {
      for (const client of clients) client.destroy();
      await once(server.close(), 'close');
    },
  };
}

function router({ allowed, onRefused, env = inheritedEnvironment() }: ProxyOptions): Router {
  const reported = new Set<string>();
  // A look-up cannot be cancelled, so it outlives a client that hangs up.
  let resolving = 0;
  const resolve = (host: string): Promise<LookupAddress[]> => {
    if (resolving >= MAX_CONNECTIONS) throw new Refusal(503, 'Too many names are being resolved.');
    resolving++;
    return lookup(withoutBrackets(host), { all: true }).finally(() => resolving--);
  };
  const notAllowed = (target: Target): Refusal => {
    const pattern = formatTarget(target);
    if (!reported.has(pattern) && reported.size < MAX_REPORTED) {
      reported.add(pattern);
      onRefused(pattern);
    }
    return new Refusal(403, `The owner has not allowed this job to reach ${pattern}.`);
  };
  return async (authority, scheme) => {
    const target = readTarget(authority, scheme === 'http' ? 80 : 443);
    if (!target) throw new Refusal(400, 'The request names no valid host.');
    const patterns = await allowed();
    const match = matchHost(patterns, target);
    // Before the name is resolved, since a question to DNS can carry data out too.
    if (!match) throw notAllowed(target);
    const upstream = upstreamFor(env, scheme, target);
    const found = await resolve(target.host).catch((error): LookupAddress[] => {
      // Behind a proxy, often only the proxy can resolve names.
      if (!upstream) throw error;
      if (match === 'any') throw notAllowed(target);
      return [];
    });
    const addresses = found.filter(({ address }) => mayReach(patterns, target, address));
    // The owner's proxy is given the name, and may pick any of its addresses.
    const barred = found.find((entry) => !addresses.includes(entry));
    if (barred && (upstream || addresses.length === 0)) {
      throw notAllowed(match === 'exact' ? { ...target, host: addressAsHost(barred.address) } : target);
    }
    return { target, addresses, upstream };
  };
}

async function tunnel(route: Router, request: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
  const way = await route(request.url ?? '', 'https');
  const signal = whileOpen(client);
  const remote = await (way.upstream ? tunnelThrough(way.upstream, way.target, signal) : dial(way, signal));
  remote.setTimeout(IDLE_MS, () => remote.destroy());
  client.write('HTTP/1.1 200 Connection established\r\n\r\n');
  remote.write(head);
  splice(client, remote);
}

async function relay(route: Router, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { method = 'GET', url: text = '' } = request;
  if (!/^http:/i.test(text) || !URL.canParse(text))
    throw new Refusal(400, 'This is a proxy: use an http URL or CONNECT.');
  const url = new URL(text);
  const way = await route(url.host, 'http');
  const signal = whileOpen(response);
  const path = url.pathname + url.search;
  // The job's own Host header could name another site of the same server.
  const headers = { ...endToEnd(request.headers), host: url.host };
  const remote = way.upstream ? undefined : await dial(way, signal);
  const onward = way.upstream
    ? askUpstream(way.upstream, method, url.origin + path, headers)
    : httpRequest({ method, path, headers, createConnection: () => remote });
  response.once('close', () => onward.destroy());
  request.pipe(onward.on('error', () => {}));
  const [answer] = await once(onward, 'response');
  const { 'transfer-encoding': _, ...answerHeaders } = endToEnd(answer.headers);
  response.writeHead(answer.statusCode, { ...answerHeaders, connection: 'close' });
  pipeline(answer, response, () => {});
}

/** Connects to the addresses that were checked. A second look-up could give others. */
async function dial({ target, addresses }: Route, signal: AbortSignal): Promise<Socket> {
  const checked: LookupFunction = (_host, _options, done) => process.nextTick(done, null, addresses);
  const host = withoutBrackets(target.host);
  const socket = connect({ host, port: target.port, lookup: checked, autoSelectFamily: true, allowHalfOpen: true });
  socket.on('error', () => {}).setNoDelay();
  try {
    await once(socket, 'connect', { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** Ends an attempt to connect when it takes too long, or when the client has gone. */
function whileOpen(client: Duplex | ServerResponse): AbortSignal {
  if (client.destroyed) throw new Refusal(400, 'The client has gone.');
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), CONNECT_MS).unref();
  client.once('close', () => {
    clearTimeout(timer);
    controller.abort();
  });
  return controller.signal;
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !ONE_HOP_HEADERS.test(name)));
}

function refuse(response: ServerResponse, error: unknown): void {
  const { status, message } = toRefusal(error);
  if (response.headersSent) response.destroy();
  else response.writeHead(status, { 'content-type': 'text/plain', connection: 'close' }).end(`${message}\n`);
}

function toRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  return new Refusal(502, `The host could not be reached (${systemCode(error) ?? 'refused'}).`);
}
