// Clients, sign-ins in progress, codes and tokens. Each is found by the hash of its id, and the id is not stored.

import type { Runtime } from '../../core/base/bridge/runtime.js';
import { now } from '../../core/base/clock.js';
import type { JsonObject } from '../../core/base/text/json.js';
import { digest } from './digest.js';

export type Stored = { payload: JsonObject; consumed: number | null };

type NewItem = { kind: string; id: string; payload: object; seconds: number; grantId?: string };

/** Anyone can create rows that belong to no grant, so only the newest this many of each kind are kept. */
export const MAX_UNAPPROVED = 2000;

export function saveItem({ db }: Runtime, { kind, id, payload, seconds, grantId }: NewItem): void {
  db.transaction(() => {
    db.run('DELETE FROM auth_records WHERE expires < ?', now());
    db.run('DELETE FROM auth_grants WHERE expires < ?', now());
    db.run(
      `INSERT INTO auth_records (kind, hash, grant_id, payload, expires) VALUES (?, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET payload = excluded.payload`,
      kind,
      digest(id),
      grantId ?? null,
      JSON.stringify(payload),
      now() + seconds,
    );
    if (grantId) return;
    db.run(
      `DELETE FROM auth_records WHERE rowid IN (
         SELECT rowid FROM auth_records WHERE kind = ? AND expires IS NOT NULL ORDER BY rowid DESC LIMIT -1 OFFSET ?)`,
      kind,
      MAX_UNAPPROVED,
    );
  });
}

export function findItem({ db }: Runtime, kind: string, id: string): Stored | undefined {
  const row = db.get<{ payload: string; consumed: number | null }>(
    'SELECT payload, consumed FROM auth_records WHERE kind = ? AND hash = ? AND (expires IS NULL OR expires > ?)',
    kind,
    digest(id),
    now(),
  );
  return row && { payload: JSON.parse(row.payload), consumed: row.consumed };
}

/** Returns true on the first use. Later uses leave the time alone, so they cannot extend the grace period. */
export function consumeItem({ db }: Runtime, kind: string, id: string): boolean {
  const sql = 'UPDATE auth_records SET consumed = ? WHERE kind = ? AND hash = ? AND consumed IS NULL';
  return db.run(sql, now(), kind, digest(id)) > 0;
}

export function keepItem({ db }: Runtime, kind: string, id: string): void {
  db.run('UPDATE auth_records SET expires = NULL WHERE kind = ? AND hash = ?', kind, digest(id));
}

export function deleteItem({ db }: Runtime, kind: string, id: string): void {
  db.run('DELETE FROM auth_records WHERE kind = ? AND hash = ?', kind, digest(id));
}
