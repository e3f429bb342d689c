// A grant is one sign-in of one client: what the owner allowed, and the family of tokens issued for it.
import { randomUUID } from 'node:crypto';
import type { Runtime } from '../../core/base/bridge/runtime.js';
import { now } from '../../core/base/clock.js';
import type { ToolsetName } from '../../core/base/config/schema.js';
import { keepItem } from '../../owner/auth/stored-items.js';

export type NewGrant = { client: string; name: string; redirectHost: string; toolsets: ToolsetName[] };

/** Time enough to fetch the first token. */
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
  // Clients keep their registration, and come back with it long after they were signed out.
  keepItem(runtime, 'Client', client);
  return id;
}

/** Called with each new token. */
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

/** The client signed out, or a code or refresh token of this grant was replayed. */
export function endGrant({ db, audit }: Runtime, id: string): void {
  const ended = db.get<{ client: string; name: string }>(
    'DELETE FROM auth_grants WHERE id = ? RETURNING client, name',
    id,
  );
  if (!ended) return;
  audit.record({ component: 'auth', action: 'sign_out', subject: ended.name, outcome: 'ok', client: ended.client });
}
