// A grant is one sign-in of one client: what the owner allowed, and the family of tokens issued for it.
import { randomUUID } from 'node:crypto';
import type { Runtime } from '../../core/base/bridge/runtime.js';
import { now } from '../../core/base/clock.js';
import type { ToolsetName } from '../../core/base/config/schema.js';
import { keepItem } from '../../owner/auth/stored-items.js';

export type NewGrant = { client: string; name: string; redirectHost: string; toolsets: ToolsetName[] };

/** How long a new grant lasts if the client never fetches a token. */
const UNUSED_SECONDS = 600;

export function openGrant(runtime: Runtime, { client, name, redirectHost, toolsets }: NewGrant): string {
  const id = randomUUID();
  runtime.db.run(
    'INSERT INTO auth_grants (id, client, name, redirect_host, toolsets, created, expires) VALUES (?, ?, ?, ?, ?, ?, ?)',
    id,
    client,
    name,
    redirectHost,
    toolsets.join(' '),
    now(),
    now() + UNUSED_SECONDS,
  );
  // Keep the client's registration for good: clients reuse it long after they were signed out.
  keepItem(runtime, 'Client', client);
  return id;
}

/** Extends the grant whenever a token is issued. The first token is audited as the sign-in. */
export function renewGrant(runtime: Runtime, id: string, seconds: number): void {
  const { db, audit } = runtime;
  const unused = db.get<{ client: string; name: string; toolsets: string }>(
    'SELECT client, name, toolsets FROM auth_grants WHERE id = ? AND renewed IS NULL',
    id,
  );
  db.run('UPDATE auth_grants SET renewed = ?, expires = ? WHERE id = ?', now(), now() + seconds, id);
  if (!unused) return;
  const { client, name, toolsets } = unused;
  audit.record({ component: 'auth', action: 'sign_in', subject: name, outcome: 'ok', client, details: { toolsets } });
  narrowEarlierGrants(runtime, id, toolsets.split(' '));
}

/** Whether the client has fetched a token with this grant, has yet to, or no longer can. */
export function grantStanding({ db }: Runtime, id: string): 'used' | 'unused' | 'ended' {
  const sql = 'SELECT renewed FROM auth_grants WHERE id = ? AND expires > ?';
  const grant = db.get<{ renewed: number | null }>(sql, id, now());
  if (!grant) return 'ended';
  return grant.renewed === null ? 'unused' : 'used';
}

/**
 * A client keeps no more than its newest sign-in allows. The earlier ones are not simply ended, since several
 * installations of an app can be one client.
 */
function narrowEarlierGrants(runtime: Runtime, id: string, allowed: string[]): void {
  const earlier = runtime.db.all<{ id: string; toolsets: string }>(
    `SELECT old.id, old.toolsets FROM auth_grants AS old JOIN auth_grants AS new USING (client)
     WHERE new.id = ? AND old.rowid < new.rowid`,
    id,
  );
  for (const grant of earlier) {
    const kept = grant.toolsets.split(' ').filter((toolset) => allowed.includes(toolset));
    if (kept.length === 0) endGrant(runtime, grant.id);
    else runtime.db.run('UPDATE auth_grants SET toolsets = ? WHERE id = ?', kept.join(' '), grant.id);
  }
}

/** Called when the client signs out, when a code or refresh token is used twice, or when the owner takes it back. */
export function endGrant({ db, audit }: Runtime, id: string): void {
  const ended = db.get<{ client: string; name: string }>(
    'DELETE FROM auth_grants WHERE id = ? RETURNING client, name',
    id,
  );
  if (!ended) return;
  audit.record({ component: 'auth', action: 'sign_out', subject: ended.name, outcome: 'ok', client: ended.client });
}
