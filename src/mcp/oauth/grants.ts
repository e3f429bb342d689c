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
export function renewGrant({ db, audit }: Runtime, id: string, seconds: number): void {
  const unused = db.get<{ client: string; name: string; toolsets: string }>(
    'SELECT client, name, toolsets FROM auth_grants WHERE id = ? AND renewed IS NULL',
    id,
  );
  db.run('UPDATE auth_grants SET renewed = ?, expires = ? WHERE id = ?', now(), now() + seconds, id);
  if (!unused) return;
  const { client, name, toolsets } = unused;
  audit.record({ component: 'auth', action: 'sign_in', subject: name, outcome: 'ok', client, details: { toolsets } });
}

/** Called when the client signs out, or when a code or refresh token of this grant is used a second time. */
export function endGrant({ db, audit }: Runtime, id: string): void {
  const ended = db.get<{ client: string; name: string }>(
    'DELETE FROM auth_grants WHERE id = ? RETURNING client, name',
    id,
  );
  if (!ended) return;
  audit.record({ component: 'auth', action: 'sign_out', subject: ended.name, outcome: 'ok', client: ended.client });
}
