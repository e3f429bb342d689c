// Hermes's API server, faked for the versions that are not on PyPI and for injecting faults.
// What it does for versions after 0.19.0 follows their documentation and was not compared with a real server.
import { randomBytes } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { Gateway } from './fake-hermes/gateway.js';
import { findRoute, refusal } from './fake-hermes/routes.js';
import { freePort, listen, sendJson, signal } from './loopback.js';

const SUBMIT = 'POST /v1/runs';

/**
 * A run stays `running` until the test drives it (see fake-hermes/run.js). With `autoComplete`, which is a text,
 * a function from the run to a text, or true for "done", each run completes at once.
 * A fault applies once, to the next request of its `route`, written as in fake-hermes/routes.js.
 */
export async function startFakeHermes({ version = '0.19.0', reportedVersion = version, autoComplete = false } = {}) {
  const key = randomBytes(16).toString('hex');
  const gateway = Object.assign(new Gateway(version, autoComplete), { reportedVersion });
  const requests = [];
  const faults = [];
  const handler = (request, response) =>
    serve(request, response, { key, gateway, requests, faults }).catch((error) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(500).end(String(error));
    });
  let server = await listen(handler, await freePort());

  return {
    url: server.url,
    key,
    /** Every request, as `{ method, path, route, headers, body }`. */
    requests,
    /** Every run that was really executed, forgotten ones included. A replay adds none. */
    runs: gateway.runs,
    /** The oldest run that this function has not yet given out, waiting for it if need be. */
    nextRun: () => gateway.nextRun(),

    /** Does the work, then cuts the connection without a reply, and calls `dropped`. */
    dropNextReply: (route = SUBMIT, dropped = () => {}) => void faults.push({ route, dropped }),
    /** Does the work, then keeps the reply back. `reached` resolves when it has. */
    holdNextReply(route = SUBMIT) {
      const hold = { reached: signal(), released: signal() };
      faults.push({ route, hold });
      return { reached: hold.reached.fired, release: hold.released.fire };
    },
    /** Replies with `status`, and does the work only if `accept` is set. A string `body` is sent as plain text. */
    answerNext(status, { route = SUBMIT, accept = false, ...reply } = {}) {
      faults.push({ route, skip: !accept, reply: { ...refusal(status, `Injected failure ${status}`), ...reply } });
    },

    /** A crash: the port refuses connections until `restart`. */
    kill: () => server.close(),
    /** A crash and a new start on the same port. What survives depends on the version. */
    async restart() {
      await server.close();
      gateway.recover();
      server = await listen(handler, server.port);
    },
    stop: () => server.close(),
  };
}

async function serve(request, response, { key, gateway, requests, faults }) {
  const { method, headers } = request;
  const { pathname: path, searchParams: query } = new URL(request.url, 'http://127.0.0.1');
  const sent = await text(request);
  const body = sent ? JSON.parse(sent) : undefined;
  const { route, id, handle } = findRoute(method, path);
  requests.push({ method, path, route, headers, body });

  const index = faults.findIndex((fault) => fault.route === route);
  const [fault = {}] = index < 0 ? [] : faults.splice(index, 1);
  const work = () => turnAway(route, headers, key, gateway) ?? handle({ gateway, id, query, headers, body });
  const result = fault.skip ? undefined : work();
  fault.hold?.reached.fire();
  await fault.hold?.released.fired;
  if (!fault.dropped) return send(response, fault.reply ?? result);
  response.destroy();
  fault.dropped();
}

function turnAway(route, headers, key, { traits }) {
  if (headers.origin) return { status: 403, body: '' };
  if (/^GET (\/v1)?\/health$/.test(route) || headers.authorization === `Bearer ${key}`) return undefined;
  return refusal(401, 'Invalid API key', traits.badKeyCode);
}

function send(response, { status = 200, body, headers, stream }) {
  if (stream) stream(response);
  else if (typeof body === 'string') response.writeHead(status, { 'content-type': 'text/plain', ...headers }).end(body);
  else sendJson(response, status, body, headers);
}
