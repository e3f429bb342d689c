import { Hono } from 'hono';
import { scopeOf } from '../../owner/auth/scopes.js';
import type { OAuthSettings } from '../../owner/auth/settings.js';
import { PATHS } from './paths.js';

/** The documents from which a client that knows only the URL learns how to sign in. */
export function discoveryRoutes(settings: OAuthSettings): Hono {
  const resource = {
    resource: settings.resource,
    authorization_servers: [settings.issuer],
    scopes_supported: settings.toolsets.map(scopeOf),
    bearer_methods_supported: ['header'],
  };
  const server = describeServer(settings);
  const app = new Hono();
  for (const suffix of ['', '/mcp']) {
    app.get(`/.well-known/oauth-protected-resource${suffix}`, (c) => c.json(resource));
    app.get(`/.well-known/oauth-authorization-server${suffix}`, (c) => c.json(server));
    app.get(`/.well-known/openid-configuration${suffix}`, (c) => c.json(server));
  }
  return app;
}

function describeServer({ issuer, consent_origin, public_clients, preset, toolsets }: OAuthSettings): object {
  const methods = [
    ...(public_clients ? ['none'] : []),
    ...(preset ? ['client_secret_post', 'client_secret_basic'] : []),
  ];
  return {
    issuer,
    authorization_endpoint: (consent_origin ?? issuer) + PATHS.authorization,
    token_endpoint: issuer + PATHS.token,
    registration_endpoint: public_clients ? issuer + PATHS.registration : undefined,
    revocation_endpoint: issuer + PATHS.revocation,
    jwks_uri: issuer + PATHS.jwks,
    scopes_supported: toolsets.map(scopeOf),
    response_types_supported: ['code'],
    response_modes_supported: ['query'],
    grant_types_supported: ['authorization_code', 'refresh_token'],
    code_challenge_methods_supported: ['S256'],
    token_endpoint_auth_methods_supported: methods,
    revocation_endpoint_auth_methods_supported: methods,
    client_id_metadata_document_supported: public_clients,
    authorization_response_iss_parameter_supported: true,
    subject_types_supported: ['public'],
    id_token_signing_alg_values_supported: ['RS256'],
  };
}
