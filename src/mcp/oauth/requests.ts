// Clients send extra OAuth parameters that oidc-provider would refuse. These functions keep only what we use.
import { decodeJwt } from 'jose';
import { attempt } from '../../core/base/attempt.js';
import { EVERY_TOOLSET, scopeOf, toolsetsAskedFor } from '../../owner/auth/scopes.js';
import type { OAuthSettings } from '../../owner/auth/settings.js';

const AUTHORIZATION_PARAMS = [
  'client_id',
  'redirect_uri',
  'response_type',
  'state',
  'resource',
  'code_challenge',
  'code_challenge_method',
];

/** Rewrites `scope` to name each toolset that the client asked for and may be given. */
export function authorizationParams(query: URLSearchParams, { preset, toolsets }: OAuthSettings): URLSearchParams {
  const asked = query.get('scope') ?? '';
  const echoed = ['openid', EVERY_TOOLSET].filter((word) => asked.split(' ').includes(word));
  const kept = echoed.includes('openid') ? [...AUTHORIZATION_PARAMS, 'nonce'] : AUTHORIZATION_PARAMS;
  const params = new URLSearchParams([...query].filter(([name]) => kept.includes(name)));
  const offered = preset && query.get('client_id') === preset.id ? preset.toolsets : toolsets;
  params.set('scope', [...echoed, ...toolsetsAskedFor(asked, offered).map(scopeOf)].join(' '));
  return params;
}

export function tokenParams(form: string): URLSearchParams {
  const params = new URLSearchParams(form);
  // A refresh keeps its grant's scope. Clients resend the scope that they first asked for, which may be wider.
  params.delete('scope');
  const assertion = params.get('client_assertion');
  if (assertion && !params.has('client_id')) params.set('client_id', subjectOf(assertion));
  return params;
}

/** ChatGPT may give its client id only inside a signed assertion. As a public client, it needs no signature check. */
function subjectOf(assertion: string): string {
  return attempt(() => decodeJwt(assertion).sub) ?? '';
}
