// Programs skip the proxy for localhost. So a port of the owner's that is allowed by name is led into the sandbox.
import { connect, createServer, type Socket } from 'node:net';
import { listenForSandbox } from './folder.js';
import { matchHost, readTarget, type Target } from './hosts.js';
import type { ProxyOptions } from './proxy.js';
import type { Sandbox } from './sandbox.js';
import { splice } from './splice.js';

/** A job has no right to listen below this. */
const FIRST_PORT = 1024;
const MAX_CONNECTIONS = 256;

/** Those of the patterns that name a port of loopback, each by its name for `Sandbox.ports`. `taken` are left out. */
export function localPorts(patterns: string[], taken: number[]): Record<string, Target> {
  const targets = patterns.flatMap((pattern) => readTarget(pattern, 0) ?? []);
  const local = targets.filter(
    ({ host, port }) => ['127.0.0.1', 'localhost'].includes(host) && port >= FIRST_PORT && !taken.includes(port),
  );
  return Object.fromEntries(local.map((target) => [`local-${target.port}`, target]));
}

/** Passes each connection on to `target`, for as long as that stays allowed. */
export async function serveLocalPort(
  sandbox: Pick<Sandbox, 'folder'>,
  [name, target]: [string, Target],
  allowed: ProxyOptions['allowed'],
): Promise<{ close(): void }> {
  const options = { allowHalfOpen: true, noDelay: true };
  const pass = async (client: Socket): Promise<void> => {
    client.on('error', () => {});
    if (matchHost(await allowed(), target) !== 'exact' || client.destroyed) client.destroy();
    else splice(client, connect({ ...options, ...target }));
  };
  const server = createServer(options, pass);
  server.maxConnections = MAX_CONNECTIONS;
  await listenForSandbox(sandbox, name, server);
  return server;
}
