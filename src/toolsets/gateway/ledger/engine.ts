// What differs between a ledger in SQLite and one in PostgreSQL.
import { Kysely, SqliteDialect } from 'kysely';
import { BridgeError } from '../../../core/base/errors.js';
import type { Home } from '../../../core/base/home.js';
import { Database } from '../../../core/base/store/database.js';
import { tryLock } from '../../../core/os/lock.js';
import { gatewayFile } from '../common/files.js';
import { createTables, type Queries, type Tables } from './schema.js';

/** The right to dispatch. `lost` resolves if it is taken away. */
export type Lead = { lost: Promise<BridgeError>; release(): Promise<void> };

export type Engine = {
  name: 'SQLite' | 'PostgreSQL';
  db: Queries;
  /** `onStandby` is called if another broker leads and this one will wait its turn. */
  lead(onStandby: () => void): Promise<Lead>;
};

export async function openSqlite(home: Home): Promise<Engine> {
  const { sqlite } = Database.openFile(gatewayFile(home, 'ledger.sqlite3'), []);
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: sqlite }) });
  await createTables(db, 'blob');
  return { name: 'SQLite', db, lead: () => leadAlone(home) };
}

async function leadAlone(home: Home): Promise<Lead> {
  const release = await tryLock(home, 'gateway broker');
  if (release) return { lost: new Promise(() => {}), release: async () => release() };
  const action = 'Stop it first. A standby needs PostgreSQL.';
  throw new BridgeError('conflict', 'Another broker is running on this ledger.', action);
}
