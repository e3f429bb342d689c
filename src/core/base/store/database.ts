import { closeSync, existsSync, openSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type Sqlite from 'better-sqlite3';
import { steadyMs } from '../clock.js';
import { BridgeError, isLocked, systemCode } from '../errors.js';
import { type Home, stateFolder } from '../home.js';
import { INSTALL_ROOT } from '../installation.js';
import { sleepSync } from '../sleep.js';
import { migrate } from './migrate.js';
import { MIGRATIONS } from './migrations/index.js';
import type { Migration } from './migrations/migration.js';

const BUSY_TIMEOUT_MS = 10_000;

/** SQLite waits for a lock by blocking the thread, during which a server answers nobody. So a server waits less. */
const SERVER_TIMEOUT_MS = 2000;
const CHORE_TIMEOUT_MS = 250;
/** For this long after it has found the database locked, a server does not wait at all. */
const STILL_LOCKED_MS = 1000;
const POLL_MS = 20;

export function databaseFile(home: Home): string {
  return join(home.state, 'bridge.sqlite3');
}

/** One connection, with statements compiled once. Any number of processes may hold one to the same home. */
export class Database {
  private readonly statements = new Map<string, Sqlite.Statement>();

  private timeoutMs = BUSY_TIMEOUT_MS;
  private lockedUntil = 0;
  private serving = false;
  /** The files that were opened, each with its inode. */
  private pinned: [path: string, inode: bigint | undefined][] = [];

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
    return this.access(() => this.statement(sql).get(...params)) as Row | undefined;
  }

  all<Row>(sql: string, ...params: unknown[]): Row[] {
    return this.access(() => this.statement(sql).all(...params)) as Row[];
  }

  /** The single number that a query such as `SELECT count(*)` gives; 0 if it gives no row. */
  count(sql: string, ...params: unknown[]): number {
    return Number(Object.values(this.get<object>(sql, ...params) ?? {})[0] ?? 0);
  }

  /** Returns how many rows changed. */
  run(sql: string, ...params: unknown[]): number {
    return this.access(() => this.statement(sql).run(...params).changes);
  }

  /** Takes the write lock first, so that what `work` reads still holds when it writes. */
  transaction<Result>(work: () => Result): Result {
    return this.access(() => this.sqlite.transaction(work).immediate());
  }

  /** Runs `chore` in a transaction, or returns false if the database stays locked. For work that is retried later. */
  unlessLocked(chore: () => void, { urgent = false } = {}): boolean {
    return this.attempt(chore, urgent ? SERVER_TIMEOUT_MS : CHORE_TIMEOUT_MS);
  }

  /** Waits up to `ms` until nobody holds the write lock, without blocking the thread. */
  async awaitUnlocked(ms: number): Promise<void> {
    for (const giveUpAt = steadyMs() + ms; !this.attempt(() => {}, 0); await sleep(POLL_MS)) {
      if (steadyMs() > giveUpAt) return;
    }
    this.lockedUntil = 0;
  }

  /** From here on, waits for a lock are kept short, since this process has clients to answer. */
  serve(): void {
    this.serving = true;
  }

  /**
   * From here on, every use fails once the files have been deleted or replaced. Otherwise SQLite would keep writing
   * to the deleted files, which no other process can see.
   */
  pin(): void {
    this.pinned = [this.sqlite.name, `${this.sqlite.name}-wal`].map((path) => [path, inodeOf(path)]);
  }

  close(): void {
    this.sqlite.close();
  }

  private attempt(chore: () => void, timeoutMs: number): boolean {
    try {
      this.access(() => this.sqlite.transaction(chore).immediate(), timeoutMs);
      return true;
    } catch (error) {
      if (isLocked(error)) return false;
      throw error;
    }
  }

  private access<Result>(work: () => Result, serverTimeoutMs = SERVER_TIMEOUT_MS): Result {
    if (this.sqlite.inTransaction) return work();
    this.checkPinned();
    if (this.serving) this.setTimeout(steadyMs() < this.lockedUntil ? 0 : serverTimeoutMs);
    try {
      return work();
    } catch (error) {
      if (isLocked(error)) this.lockedUntil = steadyMs() + STILL_LOCKED_MS;
      throw error;
    }
  }

  private setTimeout(ms: number): void {
    if (ms !== this.timeoutMs) this.sqlite.pragma(`busy_timeout = ${ms}`);
    this.timeoutMs = ms;
  }

  private checkPinned(): void {
    if (this.pinned.every(([path, inode]) => inodeOf(path) === inode)) return;
    const message = "The bridge's database was deleted or replaced while this process had it open.";
    throw new BridgeError('storage_error', message, 'The owner must restart the bridge, or the client that runs it.');
  }

  private statement(sql: string): Sqlite.Statement {
    const statement = this.statements.get(sql) ?? this.sqlite.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}

function inodeOf(path: string): bigint | undefined {
  return statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
}

/** The addon loads on first use: listing tools and printing the version never need it. */
export function connect(file: string, options: Sqlite.Options): Sqlite.Database {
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

/** Retries, since two processes may create a home at once and SQLite's busy timeout does not cover this switch. */
function switchToWal(sqlite: Sqlite.Database): void {
  const giveUpAt = steadyMs() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      // Lets pruning give disk back. It can be chosen only while the file is empty.
      if (sqlite.pragma('page_count', { simple: true }) === 0) sqlite.pragma('auto_vacuum = INCREMENTAL');
      sqlite.pragma('journal_mode = WAL');
      return;
    } catch (error) {
      if (!isLocked(error) || steadyMs() > giveUpAt) throw error;
      sleepSync(10);
    }
  }
}
