// Clients send more than they need, and a strict server would turn some away for it. These keep what counts.
import { decodeJwt } from 'jose';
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

/** The scope becomes the toolsets that the client may be given, by name. */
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
  // A refresh keeps the scope of its grant. Clients repeat the one that they first asked for, which may be wider.
  params.delete('scope');
  const assertion = params.get('client_assertion');
  if (assertion && !params.has('client_id')) params.set('client_id', subjectOf(assertion));
  return params;
}

/** ChatGPT may name itself only in a signed assertion. It is served as a public client, so the name is all we need. */
function subjectOf(assertion: string): string {
  try {
    return decodeJwt(assertion).sub ?? '';
  } catch {
    return '';
  }
}
