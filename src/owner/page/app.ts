// The owner's web page. It accepts no client token: the only way in is the owner password.
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { compress } from 'hono/compress';
import { csrf } from 'hono/csrf';
import { etag } from 'hono/etag';
import { html } from 'hono/html';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { BridgeError, debugError, type ErrorCode, toBridgeError } from '../../core/base/errors.js';
import { checkHostAndOrigin, isForwarded, limitBody, refuse } from '../../core/os/http/guards.js';
import { type Listener, listen } from '../../core/os/http/listen.js';
import { renderPage } from '../../core/os/http/page.js';
import { approvalRoutes } from './approvals.js';
import { fileRoutes } from './changes.js';
import { clientRoutes } from './clients.js';
import { draftRoutes } from './drafts.js';
import { jobListRoutes } from './job-list.js';
import { jobRoutes } from './jobs.js';
import { failureCard, ownerPage } from './parts.js';
import { signInRoutes } from './sign-in.js';
import { undoRoutes } from './undo.js';

const MAX_BODY_BYTES = 16_384;

const STATUSES: Partial<Record<ErrorCode, 400 | 403 | 404 | 409>> = {
  invalid_argument: 400,
  policy_denied: 403,
  not_found: 404,
  conflict: 409,
  busy: 409,
};

export function startOwnerPage(bridge: Bridge, port: number): Promise<Listener> {
  bridge.owner = { by: 'owner', via: 'page' };
  const { origin } = bridge.config.ui;
  const origins = origin ? [origin] : [];
  const hosts = origins.map((url) => new URL(url).hostname);
  const app = new Hono()
    .use(secureHeaders({ xFrameOptions: 'DENY', referrerPolicy: 'same-origin', strictTransportSecurity: false }))
    .use(checkHostAndOrigin({ hosts, origins, hostSetting: 'ui.origin', originSetting: 'ui.origin' }))
    .use(refuseStrangeProxies(origin))
    .use(csrf({ origin: (from, c) => from === origin || from === new URL(c.req.url).origin }))
    .use(limitBody(MAX_BODY_BYTES))
    // Every route added after `signInRoutes` needs a session.
    .route('/', signInRoutes(bridge))
    // A list of 500 files shrinks to a twentieth.
    .get('/jobs/:id/*', compress())
    // An open page asks for itself again and again, and mostly nothing has changed.
    .get('*', etag())
    .get('/frame', (c) => ownerPage(c, bridge, { tab: '/', title: 'Frame', body: html`` }))
    .route('/', approvalRoutes(bridge))
    .route('/', jobListRoutes(bridge))
    .route('/', jobRoutes(bridge))
    .route('/', fileRoutes(bridge))
    .route('/', draftRoutes(bridge))
    .route('/', undoRoutes(bridge))
    .route('/', clientRoutes(bridge))
    .notFound((c) => showFailure(new BridgeError('not_found', 'There is no such page.', 'Check the address.'), c))
    .onError(showFailure);
  return listen(app, { host: '127.0.0.1', port, setting: '--port or ui.port' });
}

function refuseStrangeProxies(origin: string | undefined): MiddlewareHandler {
  return async (c, next) => {
    if (c.req.header('tailscale-funnel-request')) {
      return refuse(c, 403, 'forbidden', 'This page is not for the open internet. Use Tailscale Serve, not Funnel.');
    }
    if (!origin && isForwarded(c)) return refuse(c, 403, 'forbidden', 'To use a proxy, name its address in ui.origin.');
    return next();
  };
}

async function showFailure(cause: Error, c: Context): Promise<Response> {
  if (cause instanceof HTTPException) return cause.getResponse();
  const error = toBridgeError(cause);
  debugError(error);
  return renderPage(c, {
    title: 'Not done',
    body: failureCard(error),
    status: STATUSES[error.code] ?? 500,
    narrow: true,
  });
}
