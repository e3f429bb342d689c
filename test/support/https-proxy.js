// A real HTTPS proxy on loopback. Like Tailscale Serve, it keeps `Host` and adds the forwarding headers.
import { once } from 'node:events';
import { request } from 'node:http';
import { createServer } from 'node:https';
import { generate } from 'selfsigned';

/** The tests' Chromium resolves this name to 127.0.0.1. */
export const PROXY_HOST = 'box.test';

/**
 * Set `port` to the server behind it. `beforeReply(request)` may hold an answer back, as a slow link or a hung server
 * would. By then the server has acted on the request.
 */
export async function startHttpsProxy() {
  const { cert, private: key } = await generate([{ name: 'commonName', value: PROXY_HOST }], { keyType: 'ec' });
  const server = createServer({ cert, key }, (incoming, outgoing) => {
    const { method, url: path, headers } = incoming;
    const added = { 'x-forwarded-for': '127.0.0.1', 'x-forwarded-proto': 'https', 'x-forwarded-host': headers.host };
    const options = { host: '127.0.0.1', port: proxy.port, method, path, headers: { ...headers, ...added } };
    const passed = request({ ...options, agent: false }, async (reply) => {
      await proxy.beforeReply?.(incoming);
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
    });
    incoming.pipe(
      passed.on('error', () => (outgoing.headersSent ? outgoing.destroy() : outgoing.writeHead(502).end())),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const proxy = {
    origin: `https://${PROXY_HOST}:${server.address().port}`,
    port: undefined,
    beforeReply: undefined,
    close: () =>
      new Promise((done) => {
        server.close(() => done());
        server.closeAllConnections();
      }),
  };
  return proxy;
}
