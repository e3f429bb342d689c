import { closeSync, existsSync, openSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type Sqlite from 'better-sqlite3';
import { type Home, stateFolder } from '../config/home.js';
import { BridgeError, systemCode } from '../errors.js';
import { INSTALL_ROOT } from '../installation.js';
import { sleepSync } from '../process/sleep.js';
import { migrate } from './migrate.js';
import { MIGRATIONS } from './migrations/index.js';
import type { Migration } from './migrations/migration.js';

const BUSY_TIMEOUT_MS = 10_000;

export function databaseFile(home: Home): string {
  return join(home.state, 'bridge.sqlite3');
}

/** One connection, with statements compiled once. Any number of processes may hold one to the same home. */
export class Database {
  private readonly statements = new Map<string, Sqlite.Statement>();

  private constructor(readonly sqlite: Sqlite.Database) {}

  static open(home: Home): Database {
    stateFolder(home);
    return Database.openFile(databaseFile(home), MIGRATIONS);
  }

  /** Opens or creates a private, durable database, and applies the migrations that it lacks. */
  static openFile(file: string, migrations: Migration[]): Database {
    // SQLite gives its sidecar files the mode of the main one.
    if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600));
    const sqlite = connect(file, { timeout: BUSY_TIMEOUT_MS });
    switchToWal(sqlite);
    // FULL, so that an acknowledged job survives a power cut.
    sqlite.exec('PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA cache_size = -1000');
    migrate(sqlite, migrations);
    return new Database(sqlite);
  }

  /** Opens any SQLite file without creating, migrating or changing it. */
  static openReadOnly(file: string): Database {
    return new Database(connect(file, { readonly: true, fileMustExist: true, timeout: 1000 }));
  }

  get<Row>(sql: string, ...params: unknown[]): Row | undefined {
    return this.statement(sql).get(...params) as Row | undefined;
  }

  all<Row>(sql: string, ...params: unknown[]): Row[] {
    return this.statement(sql).all(...params) as Row[];
  }

  /** The single number that a query such as `SELECT count(*)` gives; 0 if it gives no row. */
  count(sql: string, ...params: unknown[]): number {
    return Number(Object.values(this.get<object>(sql, ...params) ?? {})[0] ?? 0);
  }

  /** Returns how many rows changed. */
  run(sql: string, ...params: unknown[]): number {
    return this.statement(sql).run(...params).changes;
  }

  /** Takes the write lock first, so that what `work` reads still holds when it writes. */
  transaction<Result>(work: () => Result): Result {
    return this.sqlite.transaction(work).immediate();
  }

  close(): void {
    this.sqlite.close();
  }

  private statement(sql: string): Sqlite.Statement {
    const statement = this.statements.get(sql) ?? this.sqlite.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}

/** The addon loads on first use: listing tools and printing the version never need it. */
function connect(file: string, options: Sqlite.Options): Sqlite.Database {
  try {
    const Connection: typeof Sqlite = createRequire(import.meta.url)('better-sqlite3');
    return new Connection(file, options);
  } catch (error) {
    if (systemCode(error)?.startsWith('SQLITE_')) throw error;
    const message = `The SQLite addon is missing, or was built for a Node other than ${process.version}.`;
    const action = `Run \`npm rebuild better-sqlite3\` in ${INSTALL_ROOT}.`;
    throw new BridgeError('storage_error', message, action, { cause: error });
  }
}

/** SQLite does not wait for this lock, and two processes may create a home at the same moment. */
function switchToWal(sqlite: Sqlite.Database): void {
  const giveUpAt = Date.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      // Lets pruning give disk back. It can be chosen only while the file is empty.
      if (sqlite.pragma('page_count', { simple: true }) === 0) sqlite.pragma('auto_vacuum = INCREMENTAL');
      sqlite.pragma('journal_mode = WAL');
      return;
    } catch (error) {
      if (!systemCode(error)?.startsWith('SQLITE_BUSY') || Date.now() > giveUpAt) throw error;
      sleepSync(10);
    }
  }
}
