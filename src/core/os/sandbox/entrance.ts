// A way from the host to a server in a sandbox. The sandbox has a network of its own, and a socket that it made could
// be a link to one of the owner's. So the host connects to nothing: the forwarder calls out, and waits to be used.
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { listenForSandbox } from './folder.js';
import { ENTRANCE, type Sandbox } from './sandbox.js';
import { splice } from './splice.js';

/** Every user of the machine can connect to `port`, so the server inside must ask for a key. */
export type Entrance = { port: number; close(): void };

const MAX_CONNECTIONS = 64;

/** Only for protocols in which the caller speaks first, such as HTTP. Open it before the sandbox starts. */
export async function openEntrance(sandbox: Pick<Sandbox, 'folder'>): Promise<Entrance> {
  const [callers, spares, all] = [new Set<Socket>(), new Set<Socket>(), new Set<Socket>()];
  const joining = (own: Set<Socket>, others: Set<Socket>) => (socket: Socket) => {
    all.add(socket);
    socket.on('error', () => {}).once('close', () => [own, all].map((set) => set.delete(socket)));
    const [partner] = others;
    if (partner && others.delete(partner)) splice(socket, partner);
    else own.add(socket);
  };
  const options = { allowHalfOpen: true, noDelay: true };
  const inner = createServer(options, joining(spares, callers));
  const outer = createServer(options, joining(callers, spares));
  outer.maxConnections = MAX_CONNECTIONS;
  // The forwarder does not replace a spare that is refused, so this side has room for it, and for those still closing.
  inner.maxConnections = 2 * MAX_CONNECTIONS + 1;
  await listenForSandbox(sandbox, ENTRANCE, inner);
  await once(outer.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (outer.address() as AddressInfo).port,
    close() {
      for (const server of [inner, outer]) if (server.listening) server.close();
      for (const socket of all) socket.destroy();
    },
  };
}
