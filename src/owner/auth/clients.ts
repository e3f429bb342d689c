// The OAuth clients that are signed in, as the owner sees and removes them.

import type { Runtime } from '../../core/base/bridge/runtime.js';
import { now } from '../../core/base/clock.js';
import type { ToolsetName } from '../../core/base/config/schema.js';
import { BridgeError } from '../../core/base/errors.js';

export type ConnectedClient = {
  /** The value of `client` in this client's jobs and audit events. */
  id: string;
  /** The name that the client gave itself. Treat it as untrusted text. */
  name: string;
  redirect_host: string;
  toolsets: ToolsetName[];
  created: number;
  /** When the client last fetched a token. */
  renewed: number;
};

type Row = Omit<ConnectedClient, 'toolsets'> & { toolsets: string };

/** Oldest first. A client that signed in more than once is listed once, with all that it can use. */
export function listClients({ db }: Runtime): ConnectedClient[] {
  const rows = db.all<Row>(
    `SELECT client AS id, name, redirect_host, group_concat(toolsets, ' ') AS toolsets, min(created) AS created,
       max(renewed) AS renewed
     FROM auth_grants WHERE renewed IS NOT NULL AND expires > ? GROUP BY client ORDER BY created`,
    now(),
  );
  return rows.map((row) => ({ ...row, toolsets: [...new Set(row.toolsets.split(' '))] as ToolsetName[] }));
}

/** The client's tokens stop working at its next request, in every process. Its jobs carry on. */
export function revokeClient({ db, audit }: Runtime, id: string): void {
  if (db.run('DELETE FROM auth_grants WHERE client = ?', id) === 0) {
    throw new BridgeError('not_found', 'No client with that id is signed in.', 'See `bridge auth clients`.');
  }
  audit.record({ component: 'auth', action: 'revoke', subject: 'client', outcome: 'ok', client: id });
}

/** Returns the ids of the clients that were signed in. */
export function revokeAllClients(runtime: Runtime): string[] {
  const ids = listClients(runtime).map(({ id }) => id);
  // This also deletes grants whose code has not yet been exchanged for a token.
  runtime.db.run('DELETE FROM auth_grants');
  runtime.audit.record({ component: 'auth', action: 'revoke', subject: 'all clients', outcome: 'ok' });
  return ids;
}
