import type { MiddlewareHandler } from 'hono';
import type { ToolsetName } from '../../core/base/config/schema.js';
import { refuse } from '../../core/os/http/guards.js';
import { digest, sameDigest } from './digest.js';
import type { SignIn } from './settings.js';

/** Who is calling. `id` is null for the owner, whom only `--no-auth` lets in. */
export type Visitor = { id: string | null; name?: string; toolsets: ToolsetName[] };

export type SignedIn = { Variables: { visitor: Visitor } };

export type TokenCheck = (token: string) => Promise<Visitor | undefined>;

/** The client id of the static bearer token. It has a space, so no OAuth client can have it. */
const STATIC_CLIENT = 'static token';

/** Admits a request with a valid bearer token. Any other request is told where to sign in. */
export function requireToken({ bearer, oauth }: SignIn, checkOAuth?: TokenCheck): MiddlewareHandler<SignedIn> {
  const expected = bearer && digest(bearer.token);
  const identify: TokenCheck = async (token) =>
    bearer && expected && sameDigest(expected, digest(token))
      ? { id: STATIC_CLIENT, name: STATIC_CLIENT, toolsets: bearer.toolsets }
      : checkOAuth?.(token);
  const pointer = oauth
    ? `resource_metadata="${oauth.issuer}/.well-known/oauth-protected-resource/mcp"`
    : 'realm="bridge"';

  return async (c, next) => {
    const token = /^Bearer +(\S+)$/i.exec(c.req.header('authorization') ?? '')?.[1];
    const visitor = token && (await identify(token));
    if (visitor) {
      c.set('visitor', visitor);
      return next();
    }
    const description = token ? 'The token is wrong, expired or revoked.' : 'Sign in, and send a bearer token.';
    c.header('www-authenticate', `Bearer error="invalid_token", error_description="${description}", ${pointer}`);
    return refuse(c, 401, 'invalid_token', description);
  };
}
