// The base app of each HTTP listener, which checks the Host and Origin headers of every request.
import { Hono } from 'hono';
import { cors } from 'hono/cors';
import type { Config } from '../../core/base/config/schema.js';
import { urlHost } from '../../core/os/http/address.js';
import { type Allowed, checkHostAndOrigin, refuse, reportFailure } from '../../core/os/http/guards.js';

export function publicApp({ http, auth }: Config, host: string): Hono {
  const issuer = auth.issuer ? [auth.issuer] : [];
  // Never accept a wildcard address as a Host: any web page can reach this machine through 0.0.0.0.
  const bound = ['0.0.0.0', '::'].includes(host) ? [] : [urlHost(host)];
  return guardedApp({
    hosts: [...bound, ...issuer.map((origin) => new URL(origin).hostname), ...http.allowed_hosts],
    origins: [...issuer, ...http.allowed_origins],
    hostSetting: 'auth.issuer and http.allowed_hosts',
    originSetting: 'http.allowed_origins',
  });
}

export function localApp(): Hono {
  const setting = '--no-auth, which serves this machine only';
  return guardedApp({ hosts: [], origins: [], hostSetting: setting, originSetting: setting });
}

export function consentApp(origin: string): Hono {
  const setting = 'auth.consent_origin';
  return guardedApp({
    hosts: [new URL(origin).hostname],
    origins: [origin],
    hostSetting: setting,
    originSetting: setting,
  });
}

function guardedApp(allowed: Allowed): Hono {
  const app = new Hono({ strict: false });
  const shareWithPage = cors({ origin: allowed.origins, exposeHeaders: ['www-authenticate', 'retry-after'] });
  app.use(checkHostAndOrigin(allowed));
  app.use((c, next) => (c.req.header('origin') ? shareWithPage(c, next) : next()));
  app.notFound((c) => refuse(c, 404, 'not_found', 'There is nothing here. MCP is served at /mcp.'));
  return app.onError(reportFailure);
}
