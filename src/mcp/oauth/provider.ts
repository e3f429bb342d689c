// oidc-provider, cut down to the code flow for one owner and one resource.
import type { KeyObject } from 'node:crypto';
import Provider, {
  type ClientMetadata,
  type Configuration,
  errors,
  interactionPolicy,
  type KoaContextWithOIDC,
} from 'oidc-provider';
import type { Runtime } from '../../core/base/bridge/runtime.js';
import { debugError, toBridgeError } from '../../core/base/errors.js';
import { digString } from '../../core/base/text/json.js';
import { formatPage } from '../../core/os/http/page.js';
import { digest } from '../../owner/auth/digest.js';
import { matchesRedirect } from '../../owner/auth/redirects.js';
import { EVERY_TOOLSET, scopeOf } from '../../owner/auth/scopes.js';
import type { OAuthSettings, PresetClient } from '../../owner/auth/settings.js';
import { recordAccessToken, refreshSeconds } from './access-tokens.js';
import { ItemAdapter } from './adapter.js';
import { describeFailure } from './consent-page.js';
import { CODE_SECONDS, CONSENT_SECONDS, GRANT_SECONDS } from './lifetimes.js';
import { PATHS } from './paths.js';

export const OWNER = 'owner';

export function createProvider(runtime: Runtime, settings: OAuthSettings, key: KeyObject): Provider {
  const provider = new Provider(settings.issuer, configure(runtime, settings, key));
  // Trusting proxy headers is safe, since the provider sees only the headers that `forward` writes.
  provider.proxy = true;
  provider.Client.prototype.redirectUriAllowed = function (uri) {
    return matchesRedirect(uri, [...(this.redirectUris ?? [])], settings.private_schemes);
  };
  provider.use(async (ctx, next) => {
    await next();
    const token = digString(ctx.body, 'access_token');
    const grantId = ctx.oidc?.entities.AccessToken?.grantId;
    if (token && grantId) recordAccessToken(runtime, settings, token, grantId);
  });
  provider.on('server_error', (_ctx, cause) => debugError(toBridgeError(cause)));
  return provider;
}

function configure(runtime: Runtime, settings: OAuthSettings, key: KeyObject): Configuration {
  const jwk = key.export({ format: 'jwk' });
  const off = { enabled: false };
  return {
    adapter: (kind) => new ItemAdapter(runtime, settings, kind),
    jwks: { keys: [{ ...jwk, alg: 'RS256', use: 'sig' }] },
    cookies: { keys: [digest(`cookies ${jwk.d}`)] },
    routes: { authorization: PATHS.authorization, token: PATHS.token, revocation: PATHS.revocation, jwks: PATHS.jwks },
    clients: settings.preset ? [describePreset(settings.preset)] : [],
    // The only type that may mix HTTPS, loopback and private redirects, as Cursor does.
    clientDefaults: { application_type: 'native' },
    clientAuthMethods: ['none', 'client_secret_basic', 'client_secret_post'],
    // The listener has checked the origin.
    clientBasedCORS: () => true,
    responseTypes: ['code'],
    pkce: { required: (_ctx, client) => client.clientAuthMethod === 'none' },
    extraParams: { scope: requireToolset, state: requireBinding },
    findAccount: () => ({ accountId: OWNER, claims: () => ({ sub: OWNER }) }),
    interactions: { policy: [alwaysAsk()], url: (_ctx, { uid }) => `${PATHS.consent}/${uid}` },
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
    expiresWithSession: () => false,
    ttl: {
      AccessToken: settings.access_token_seconds,
      IdToken: settings.access_token_seconds,
      RefreshToken: refreshSeconds(settings),
      AuthorizationCode: CODE_SECONDS,
      Interaction: CONSENT_SECONDS,
      Session: CONSENT_SECONDS,
      Grant: GRANT_SECONDS,
    },
    features: {
      devInteractions: off,
      dPoP: off,
      pushedAuthorizationRequests: off,
      rpInitiatedLogout: off,
      userinfo: off,
      revocation: { enabled: true, allowedPolicy: (_ctx, client, token) => token.clientId === client.clientId },
      resourceIndicators: {
        defaultResource: () => settings.resource,
        useGrantedResource: () => true,
        getResourceServerInfo(_ctx, resource) {
          if (resource !== settings.resource) throw new errors.InvalidTarget(`The resource is ${settings.resource}.`);
          return { scope: [EVERY_TOOLSET, ...settings.toolsets.map(scopeOf)].join(' '), accessTokenFormat: 'jwt' };
        },
      },
    },
    async renderError(ctx, { error, error_description }) {
      const { text, headers } = await formatPage(describeFailure({ text: `${error}: ${error_description}` }));
      ctx.set(headers);
      ctx.type = 'html';
      ctx.body = text;
    },
  };
}

function describePreset({ id, secret, redirects }: PresetClient): ClientMetadata {
  return {
    client_id: id,
    client_secret: secret,
    client_name: id,
    redirect_uris: redirects,
    grant_types: ['authorization_code', 'refresh_token'],
  };
}

function alwaysAsk(): interactionPolicy.Prompt {
  const { Prompt, Check } = interactionPolicy;
  return new Prompt(
    { name: 'consent' },
    new Check('owner', 'the owner must agree', ({ oidc }) => !oidc.result?.consent),
  );
}

function requireToolset(_ctx: unknown, scope: string | undefined): void {
  if (scope?.includes(`${EVERY_TOOLSET}:`)) return;
  throw new errors.InvalidScope('None of the toolsets asked for is offered.', EVERY_TOOLSET);
}

/** Requires `state` or PKCE. Either lets a client tell the answer to its own request from a planted one. */
function requireBinding({ oidc }: KoaContextWithOIDC, state: string | undefined): void {
  if (!state && !oidc.params?.code_challenge) throw new errors.InvalidRequest('Send state, or use PKCE.');
}
