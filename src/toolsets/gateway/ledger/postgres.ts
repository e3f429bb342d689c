import { Kysely, PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import { steadyMs } from '../../../core/base/clock.js';
import { BridgeError, systemCode } from '../../../core/base/errors.js';
import type { Engine, Lead } from './engine.js';
import { createTables, type Tables } from './schema.js';

/** Advisory locks are numbers that all users of a database share. These two are arbitrary. */
const SCHEMA_LOCK = 8_790_001;
const LEAD_LOCK = 8_790_002;

const TIMEOUT_MS = 10_000;
const HEARTBEAT_MS = 5000;

/** Without these, PostgreSQL would keep a vanished machine's lock for two hours. */
const NOTICE_DEAD_PEER = 'SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3';

export async function openPostgres(url: string): Promise<Engine> {
  const settings = { connectionString: url, connectionTimeoutMillis: TIMEOUT_MS, keepAlive: true };
  const pool = new pg.Pool(settings);
  // Ignore error events, which would otherwise end the process. A broken connection fails its query or is replaced.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });
  try {
    await db.transaction().execute(async (tx) => {
      await sql`SELECT pg_advisory_xact_lock(${SCHEMA_LOCK})`.execute(tx);
      // Look before creating: even `CREATE INDEX IF NOT EXISTS` would lock a running broker out of its table.
      const { rows } = await sql<{ made: string | null }>`SELECT to_regclass('payloads') AS made`.execute(tx);
      if (!rows[0]?.made) await createTables(tx, 'bytea');
    });
  } catch (cause) {
    await db.destroy();
    throw unusable(cause);
  }
  return { name: 'PostgreSQL', db, lead: (onStandby) => lead(new pg.Client(settings), onStandby) };
}

/** The lock lasts as long as this one connection. */
async function lead(client: pg.Client, onStandby: () => void): Promise<Lead> {
  const lost = new Promise<BridgeError>((resolve) => {
    const message = 'The connection that held the lock in PostgreSQL broke, so this broker stopped dispatching.';
    client.on('error', (cause) => resolve(new BridgeError('unavailable', message, 'Start it again.', { cause })));
  });
  try {
    await client.connect();
    await client.query(`${NOTICE_DEAD_PEER}; SET statement_timeout = 0; SET lock_timeout = 0`);
    const { rows } = await client.query('SELECT pg_try_advisory_lock($1) AS taken', [LEAD_LOCK]);
    if (!rows[0].taken) {
      onStandby();
      await client.query('SELECT pg_advisory_lock($1)', [LEAD_LOCK]);
    }
  } catch (cause) {
    await client.end();
    throw unusable(cause);
  }
  const heartbeat = watch(client);
  return {
    lost,
    release() {
      clearInterval(heartbeat);
      return client.end();
    },
  };
}

/** A heartbeat, so that a broker that is cut off stops before PostgreSQL gives its lock to the standby. */
function watch(client: pg.Client): NodeJS.Timeout {
  let askedAt: number | undefined;
  const answered = (): void => {
    askedAt = undefined;
  };
  return setInterval(() => {
    if (askedAt === undefined) {
      askedAt = steadyMs();
      client.query('SELECT 1').then(answered, answered);
    } else if (steadyMs() - askedAt > TIMEOUT_MS) {
      client.emit('error', new Error('PostgreSQL does not answer'));
    }
  }, HEARTBEAT_MS);
}

/** PostgreSQL's own messages are safe to quote: they name a role or a database, never the password. */
function unusable(cause: unknown): BridgeError {
  const why = cause instanceof pg.DatabaseError ? cause.message : (systemCode(cause) ?? 'no usable answer');
  const action = 'Check that it runs, and check its URL (--database-url, or gateway.broker.database_url).';
  return new BridgeError('unavailable', `PostgreSQL cannot be used (${why}).`, action, { cause });
}
