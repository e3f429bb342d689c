// The authorization server, as routes for a listener.
import type { HttpBindings } from '@hono/node-server';
import { Hono, type MiddlewareHandler } from 'hono';
import type Provider from 'oidc-provider';
import type { Runtime } from '../../core/base/bridge/runtime.js';
import { parseJson } from '../../core/base/text/json.js';
import { limitBody, limitRate, refuse } from '../../core/os/http/guards.js';
import { sourceOf } from '../../core/os/http/source.js';
import type { TokenCheck } from '../../owner/auth/gate.js';
import type { OAuthSettings } from '../../owner/auth/settings.js';
import { loadSigningKey } from '../../owner/auth/signing-key.js';
import { checkAccessTokens, revokeAccessToken } from './access-tokens.js';
import { Consent, type Explanations } from './consent.js';
import { failurePage } from './consent-page.js';
import { discoveryRoutes } from './discovery.js';
import { forward } from './forward.js';
import { PATHS } from './paths.js';
import { createProvider } from './provider.js';
import { OAuthRefusal } from './refusal.js';
import { loadClientDocument, registerClient } from './registration.js';
import { authorizationParams, tokenParams } from './requests.js';

type Routes = Hono<{ Bindings: HttpBindings }>;

export type OAuthServer = {
  /** What clients call. */
  api: Routes;
  /** What the owner's browser opens. */
  pages: Routes;
  checkToken: TokenCheck;
};

const MAX_OAUTH_BYTES = 16_384;
const OAUTH_REQUESTS_PER_MINUTE = 120;

export function createOAuthServer(runtime: Runtime, settings: OAuthSettings, explanations: Explanations): OAuthServer {
  const key = loadSigningKey(runtime);
  const provider = createProvider(runtime, settings, key);
  return {
    api: apiRoutes(runtime, settings, provider),
    pages: pageRoutes(runtime, settings, provider, explanations),
    checkToken: checkAccessTokens(runtime, settings, key),
  };
}

function apiRoutes(runtime: Runtime, settings: OAuthSettings, provider: Provider): Routes {
  const { issuer } = settings;
  const guards = limits();
  const app: Routes = new Hono();
  app.route('/', discoveryRoutes(settings));
  app.get(PATHS.jwks, (c) => forward(c, provider, issuer));
  app.post(PATHS.token, ...guards, async (c) => forward(c, provider, issuer, tokenParams(await c.req.text())));
  app.post(PATHS.revocation, ...guards, async (c) => {
    const params = tokenParams(await c.req.text());
    const token = params.get('token');
    // oidc-provider does not store access tokens, so we revoke those. They are JWTs, the only tokens with dots.
    if (!token?.includes('.')) return forward(c, provider, issuer, params);
    revokeAccessToken(runtime, token);
    return c.body(null, 200);
  });
  if (!settings.public_clients) return app;
  return app.post(PATHS.registration, ...guards, async (c) => {
    try {
      return c.json(registerClient(runtime, settings, parseJson(await c.req.text())), 201);
    } catch (cause) {
      if (cause instanceof OAuthRefusal) return refuse(c, 400, cause.oauthCode, cause.message);
      throw cause;
    }
  });
}

function pageRoutes(runtime: Runtime, settings: OAuthSettings, provider: Provider, explanations: Explanations): Routes {
  const origin = settings.consent_origin ?? settings.issuer;
  const guards = limits();
  const consent = new Consent(runtime, settings, provider, explanations);
  const app: Routes = new Hono();
  app.get(PATHS.authorization, ...guards, async (c) => {
    const params = authorizationParams(new URL(c.req.url).searchParams, settings);
    const client = params.get('client_id');
    try {
      if (settings.public_clients && client?.startsWith('https://') && client !== settings.preset?.id) {
        await loadClientDocument(runtime, settings, client);
      }
    } catch (cause) {
      if (cause instanceof OAuthRefusal) return failurePage(c, { status: 400, text: cause.message });
      throw cause;
    }
    return forward(c, provider, origin, params);
  });
  app.get(`${PATHS.authorization}/:uid`, ...guards, (c) => consent.resume(c));
  app.get(`${PATHS.consent}/:uid`, ...guards, (c) => consent.ask(c));
  app.post(`${PATHS.consent}/:uid`, ...guards, (c) => consent.answer(c));
  return app;
}

/** The rate limit is per source address, so that a stranger's flood does not lock out other clients. */
function limits(): [MiddlewareHandler, MiddlewareHandler] {
  return [limitRate(OAUTH_REQUESTS_PER_MINUTE, sourceOf), limitBody(MAX_OAUTH_BYTES)];
}
