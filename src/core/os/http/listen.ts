import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { BridgeError, systemCode } from '../../base/errors.js';
import { type Address, urlHost } from './address.js';
import { readTls } from './tls.js';

export type Listener = { url: string; port: number; close(): Promise<void> };

export type App = { fetch: Parameters<typeof getRequestListener>[0] };

/**
 * These limit how long a request may take to arrive, not how long its answer may take. Idle connections are kept
 * longer than proxies keep theirs, so that we never close one just as a proxy reuses it.
 */
const TIMEOUTS = {
  headersTimeout: 10_000,
  requestTimeout: 30_000,
  keepAliveTimeout: 100_000,
  connectionsCheckingInterval: 2000,
};

const LISTEN_FAULTS: Record<string, string> = {
  EADDRINUSE: 'another program is listening there',
  EACCES: 'this user may not use that port',
  EADDRNOTAVAIL: 'this machine has no such address',
};

/** Serves a hono app until `close`, which also cuts open connections. */
export async function listen(app: App, { host, port, tls, setting }: Address): Promise<Listener> {
  const handler = getRequestListener(app.fetch);
  const server = tls ? createTlsServer({ ...TIMEOUTS, ...readTls(tls) }, handler) : createServer(TIMEOUTS, handler);
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    const code = systemCode(cause) ?? 'unknown';
    const message = `Cannot listen on ${urlHost(host)}:${port}: ${LISTEN_FAULTS[code] ?? code}.`;
    throw new BridgeError('unavailable', message, `Choose another with ${setting}.`, { cause });
  }
  const bound = (server.address() as AddressInfo).port;
  return {
    url: `${tls ? 'https' : 'http'}://${urlHost(host)}:${bound}`,
    port: bound,
    close: () =>
      new Promise((done) => {
        server.close(() => done());
        server.closeAllConnections();
      }),
  };
}
