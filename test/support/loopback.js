// HTTP plumbing for the servers that tests start on 127.0.0.1.
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';

const PORTS_PER_WORKER = 1000;

/** It starts anywhere, so that a process which an earlier test file left does not meet this file's servers. */
let portsTried = randomInt(PORTS_PER_WORKER);

/** Serves `handler` on `port`, by default a free one. `close` also cuts open connections. */
export async function listen(handler, port = 0) {
  const server = createServer(handler).listen(port, '127.0.0.1');
  await once(server, 'listening');
  const bound = server.address().port;
  return {
    port: bound,
    url: `http://127.0.0.1:${bound}`,
    close: () =>
      new Promise((done) => {
        server.close(() => done());
        server.closeAllConnections();
      }),
  };
}

/**
 * A port that no other test takes while it lies unused. The system hands out ports from 32768 up to anyone, so each of
 * vitest's workers counts through a range of its own below that.
 */
export async function freePort() {
  const first = 20_000 + PORTS_PER_WORKER * Number(process.env.VITEST_POOL_ID ?? 0);
  for (let tries = 0; tries < PORTS_PER_WORKER; tries++) {
    const server = await listen(() => {}, first + (portsTried++ % PORTS_PER_WORKER)).catch(() => undefined);
    if (!server) continue;
    await server.close();
    return server.port;
  }
  throw new Error(`None of the ${PORTS_PER_WORKER} ports from ${first} is free.`);
}

export function sendJson(response, status, body, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

/** A promise, and the function that resolves it. */
export function signal() {
  let fire;
  const fired = new Promise((done) => {
    fire = done;
  });
  return { fired, fire };
}
