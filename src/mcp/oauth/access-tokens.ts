// An access token is valid only while the database holds its hash. So the signing key alone cannot forge a token, and
// revoking one only takes deleting its row.
import { createPublicKey, type KeyObject } from 'node:crypto';
import { jwtVerify } from 'jose';
import type { Runtime } from '../../core/base/bridge/runtime.js';
import { now } from '../../core/base/clock.js';
import { digest } from '../../owner/auth/digest.js';
import type { TokenCheck, Visitor } from '../../owner/auth/gate.js';
import type { OAuthSettings } from '../../owner/auth/settings.js';
import { deleteItem, findItem, saveItem } from '../../owner/auth/stored-items.js';
import { renewGrant } from './grants.js';

type Holder = { client: string; name: string; toolsets: string };

const KIND = 'AccessToken';
const CLOCK_SKEW_SECONDS = 30;
const MAX_REMEMBERED = 1000;

const HOLDER = `SELECT client, name, toolsets FROM auth_records JOIN auth_grants ON id = grant_id
  WHERE kind = ? AND hash = ? AND auth_records.expires > ?`;

export function refreshSeconds({ refresh_token_days }: OAuthSettings): number {
  return refresh_token_days * 86_400;
}

export function recordAccessToken(runtime: Runtime, settings: OAuthSettings, token: string, grantId: string): void {
  saveItem(runtime, { kind: KIND, id: token, payload: {}, seconds: settings.access_token_seconds, grantId });
  renewGrant(runtime, grantId, refreshSeconds(settings));
}

export function revokeAccessToken(runtime: Runtime, token: string): void {
  deleteItem(runtime, KIND, token);
}

/** Reads the token's row on every call, to notice revocation. Its signature is checked again only if its toolsets change. */
export function checkAccessTokens(runtime: Runtime, settings: OAuthSettings, signingKey: KeyObject): TokenCheck {
  const key = createPublicKey(signingKey);
  const claims = { issuer: settings.issuer, audience: settings.resource, clockTolerance: CLOCK_SKEW_SECONDS };
  const known = new Map<string, Visitor>();

  async function identify(token: string, { client, name, toolsets }: Holder): Promise<Visitor | undefined> {
    const valid = await jwtVerify(token, key, { ...claims, algorithms: ['RS256'], typ: 'at+jwt' }).catch(() => false);
    const allowed = allowedNow(runtime, settings, client).filter((toolset) => toolsets.split(' ').includes(toolset));
    return valid && allowed.length > 0 ? { id: client, name, toolsets: allowed } : undefined;
  }

  return async (token) => {
    const hash = digest(token);
    const holder = runtime.db.get<Holder>(HOLDER, KIND, hash, now());
    if (!holder) return undefined;
    const memo = `${hash} ${holder.toolsets}`;
    const visitor = known.get(memo) ?? (await identify(token, holder));
    if (known.size >= MAX_REMEMBERED) known.clear();
    if (visitor) known.set(memo, visitor);
    return visitor;
  };
}

/** The owner may have switched off a toolset, or a way to sign in, since the grant was made. */
function allowedNow(runtime: Runtime, settings: OAuthSettings, client: string): OAuthSettings['toolsets'] {
  if (client === settings.preset?.id) return settings.preset.toolsets;
  return settings.public_clients && findItem(runtime, 'Client', client) ? settings.toolsets : [];
}
