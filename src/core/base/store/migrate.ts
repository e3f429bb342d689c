import type Sqlite from 'better-sqlite3';
import { BridgeError } from '../errors.js';
import type { Migration } from './migrations/migration.js';

type Applied = { name: string; breaking: number };

/** Applies what is missing. A newer release's additions are tolerated, unless it marked one as breaking. */
export function migrate(sqlite: Sqlite.Database, migrations: Migration[]): void {
  if (missing(sqlite, migrations).length === 0) return;
  const applyAll = sqlite.transaction(() => {
    sqlite.exec('CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY, breaking INTEGER NOT NULL) STRICT');
    for (const { name, sql, breaking } of missing(sqlite, migrations)) {
      sqlite.exec(sql);
      sqlite.prepare('INSERT INTO migrations (name, breaking) VALUES (?, ?)').run(name, breaking ? 1 : 0);
    }
  });
  applyAll.immediate();
}

function missing(sqlite: Sqlite.Database, migrations: Migration[]): Migration[] {
  const started = sqlite.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'migrations'").get();
  const applied = started ? sqlite.prepare<[], Applied>('SELECT name, breaking FROM migrations').all() : [];
  const unusable = applied.find(({ name, breaking }) => breaking && !migrations.some((known) => known.name === name));
  if (unusable) {
    const message = `A newer bridge changed the database in a way that this one cannot use (${unusable.name}).`;
    throw new BridgeError('storage_error', message, 'Run the newer version.');
  }
  return migrations.filter(({ name }) => !applied.some((row) => row.name === name));
}
