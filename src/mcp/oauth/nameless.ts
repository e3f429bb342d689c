// Repairs the OAuth rows of version 0.1.0, whose bundle stored every oidc-provider object under the kind '', and gave
// codes and refresh tokens no expiry. This is not a database migration, because those run once, when any command first
// opens the home. That would sign out the clients of a 0.1.0 server that is still running, and miss the rows which that
// server writes later or after a rollback.
import type { Runtime } from '../../core/base/bridge/runtime.js';
import { digest } from '../../owner/auth/digest.js';
import { endGrant } from './grants.js';
import { CODE_SECONDS, GRANT_SECONDS } from './lifetimes.js';

type Row = { hash: string; grant_id: string | null; payload: string };
type Payload = { iat: number; exp?: number };
/** `refreshSeconds` is the lifetime of the grant's refresh tokens, under the settings when it was last renewed. */
type Grant = { id: string; refreshSeconds: number };
type Identity = { kind: string; exp: number };

const NAMELESS = "SELECT hash, grant_id, payload FROM auth_records WHERE kind = ''";
const GRANTS = 'SELECT id, expires - coalesce(renewed, created) AS refreshSeconds FROM auth_grants';

/**
 * `gty` says how a refresh token was obtained. It is missing where a code was passed off as a refresh token, which
 * needed no verifier, so whoever holds such a token may not be the client that the owner allowed.
 */
const UNPROVEN_GRANTS = `SELECT DISTINCT grant_id AS id FROM auth_records
  WHERE kind = 'RefreshToken' AND payload ->> 'gty' IS NULL`;

export function sortNamelessItems(runtime: Runtime): void {
  const { db } = runtime;
  if (!db.get(NAMELESS)) return;
  db.transaction(() => {
    const grants = new Map(db.all<Grant>(GRANTS).map((grant) => [digest(grant.id), grant]));
    for (const row of db.all<Row>(NAMELESS)) {
      // oidc-provider's own Grant row has no `grant_id`, but its hash is that of our grant's id.
      sortItem(db, row, grants.get(row.grant_id ? digest(row.grant_id) : row.hash));
    }
    db.run("DELETE FROM auth_records WHERE kind = ''");
    for (const { id } of db.all<{ id: string }>(UNPROVEN_GRANTS)) endGrant(runtime, id);
  });
}

function sortItem(db: Runtime['db'], row: Row, grant: Grant | undefined): void {
  const payload: Payload = JSON.parse(row.payload);
  const identity = identify(payload, grant);
  if (!identity) return;
  db.run(
    "UPDATE OR REPLACE auth_records SET kind = ?, grant_id = ?, payload = ?, expires = ? WHERE kind = '' AND hash = ?",
    identity.kind,
    grant?.id ?? null,
    JSON.stringify({ ...payload, ...identity }),
    identity.exp,
    row.hash,
  );
}

/** Tells a row's kind by a field unique to it. Undefined drops the row: a session, or part of an ended grant. */
function identify(payload: Payload, grant: Grant | undefined): Identity | undefined {
  const { iat, exp = iat } = payload;
  if ('returnTo' in payload) return { kind: 'Interaction', exp };
  if (!grant) return undefined;
  if ('redirectUri' in payload) return { kind: 'AuthorizationCode', exp: iat + CODE_SECONDS };
  if ('iiat' in payload) return { kind: 'RefreshToken', exp: iat + Math.round(grant.refreshSeconds) };
  if ('resources' in payload) return { kind: 'Grant', exp: iat + GRANT_SECONDS };
  return undefined;
}
