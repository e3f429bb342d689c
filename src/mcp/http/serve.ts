import type { Bridge } from '../../core/base/bridge/bridge.js';
import type { ToolsetName } from '../../core/base/config/schema.js';
import { addressOf, exposure } from '../../core/os/http/address.js';
import { type Listener, listen } from '../../core/os/http/listen.js';
import { requireToken } from '../../owner/auth/gate.js';
import { admitLocal, checkNoAuth } from '../../owner/auth/no-auth.js';
import { describeSignIn, readSignIn, requireSignIn, type SignIn } from '../../owner/auth/settings.js';
import { TOOLSETS } from '../../toolsets/toolsets.js';
import type { Protocol } from '../messages.js';
import type { OAuthServer } from '../oauth/server.js';
import { serverInfo } from '../offer.js';
import { consentApp, localApp, publicApp } from './app.js';
import { mcpRoutes } from './routes.js';

export type HttpOptions = {
  toolsets: ToolsetName[];
  host?: string;
  port?: number;
  noAuth?: boolean;
  sse?: boolean;
  protocol?: Protocol;
  maxWaitSeconds?: number;
};

/** `publicUrl` is the address to give to OAuth clients. */
export type HttpServer = Listener & { publicUrl?: string; signIn: string[]; warning?: string };

export async function serveHttp(bridge: Bridge, options: HttpOptions): Promise<HttpServer> {
  const { toolsets, noAuth, protocol = 'auto', maxWaitSeconds } = options;
  const { config } = bridge;
  const address = addressOf(bridge, options);
  if (noAuth) checkNoAuth(config, address);
  const signIn: SignIn = noAuth ? {} : requireSignIn(readSignIn(bridge, toolsets));
  const oauth = await loadOAuth(bridge, signIn);

  const app = noAuth ? localApp() : publicApp(config, address.host);
  const admit = noAuth ? admitLocal(toolsets) : requireToken(signIn, oauth?.checkToken);
  const scheme = noAuth ? 'noauth' : oauth && 'oauth2';
  app.on('GET', ['/', '/healthz'], (c) => c.json({ ok: true, version: serverInfo().version }));
  app.route('/', mcpRoutes(bridge, { admit, scheme, sse: options.sse || config.http.sse, protocol, maxWaitSeconds }));

  const { consent_origin, consent_port } = config.auth;
  let consent: Listener | undefined;
  if (oauth) app.route('/', oauth.api);
  if (oauth && !consent_origin) app.route('/', oauth.pages);
  if (oauth && consent_origin) {
    const pages = consentApp(consent_origin).route('/', oauth.pages);
    consent = await listen(pages, { host: '127.0.0.1', port: consent_port, setting: 'auth.consent_port' });
  }
  const main = await listen(app, address).catch(async (error: unknown) => {
    await consent?.close();
    throw error;
  });
  return {
    ...main,
    publicUrl: signIn.oauth?.resource,
    signIn: describeSignIn(signIn),
    warning: exposure(address),
    async close() {
      await Promise.all([main.close(), consent?.close()]);
    },
  };
}

async function loadOAuth(bridge: Bridge, { oauth }: SignIn): Promise<OAuthServer | undefined> {
  if (!oauth) return undefined;
  const { createOAuthServer } = await import('../oauth/server.js');
  return createOAuthServer(bridge, oauth, TOOLSETS);
}
