// The ledger's tables, the same on SQLite and PostgreSQL. Only `payloads` holds anybody's text, and it is encrypted.
import { type ColumnDefinitionBuilder, type Kysely, sql } from 'kysely';
import type { State } from '../common/contract.js';
import type { Sealed } from '../common/keyring.js';

export type Device = {
  name: string;
  token_hash: string;
  created: number;
  revoked: number | null;
  last_event: number;
  /** Events up to this one have been deleted. */
  expired_through: number;
};

/** The row is kept after its texts expire, so that an old id can never run again. Lists and objects are JSON. */
export type Operation = {
  device: string;
  id: string;
  flow_id: string;
  /** Its place in the order of the device's submissions. */
  position: number;
  fingerprint: string;
  artifact_ids: string;
  state: State;
  /** 1 only in rows of version 0.1.0, which failed an operation that was over its flow's rate limit. */
  throttled: 0 | 1;
  cancel_requested: 0 | 1;
  awaiting_approval: 0 | 1;
  result_id: string;
  error: string | null;
  warnings: string;
  remote_id: string | null;
  session_id: string | null;
  receipt: string | null;
  created: number;
  claimed: number | null;
  /** Grows with every change, so it orders snapshots. */
  updated: number;
};

export type Tables = {
  devices: Device;
  operations: Operation;
  events: { device: string; seq: number; operation: string; created: number };
  artifacts: { device: string; id: string; sha256: string; size: number; content_type: string; expires: number };
  payloads: Sealed & { label: string; expires: number };
};

export type Queries = Kysely<Tables>;

const TIME = 'double precision';

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

export async function createTables(db: Queries, binary: 'blob' | 'bytea'): Promise<void> {
  const table = (name: keyof Tables) => db.schema.createTable(name).ifNotExists();
  const index = (name: keyof Tables, ...columns: string[]) =>
    db.schema
      .createIndex(`${name}_by_${columns.join('_')}`)
      .ifNotExists()
      .on(name)
      .columns(columns);
  const steps = [
    table('devices')
      .addColumn('name', 'text', (column) => column.primaryKey())
      .addColumn('token_hash', 'text', (column) => column.notNull().unique())
      .addColumn('created', TIME, required)
      .addColumn('revoked', TIME)
      .addColumn('last_event', 'integer', required)
      .addColumn('expired_through', 'integer', required),
    table('operations')
      .addColumn('device', 'text', required)
      .addColumn('id', 'text', required)
      .addColumn('flow_id', 'text', required)
      .addColumn('position', 'integer', required)
      .addColumn('fingerprint', 'text', required)
      .addColumn('artifact_ids', 'text', required)
      .addColumn('state', 'text', required)
      .addColumn('throttled', 'integer', required)
      .addColumn('cancel_requested', 'integer', required)
      .addColumn('awaiting_approval', 'integer', required)
      .addColumn('result_id', 'text', required)
      .addColumn('error', 'text')
      .addColumn('warnings', 'text', required)
      .addColumn('remote_id', 'text')
      .addColumn('session_id', 'text')
      .addColumn('receipt', 'text')
      .addColumn('created', TIME, required)
      .addColumn('claimed', TIME)
      .addColumn('updated', TIME, required)
      .addPrimaryKeyConstraint('operations_key', ['id', 'device']),
    index('operations', 'state', 'device'),
    index('operations', 'flow_id', 'device', 'created'),
    index('operations', 'created'),
    table('events')
      .addColumn('device', 'text', required)
      .addColumn('seq', 'integer', required)
      .addColumn('operation', 'text', required)
      .addColumn('created', TIME, required)
      .addPrimaryKeyConstraint('events_key', ['device', 'seq']),
    index('events', 'created'),
    table('artifacts')
      .addColumn('device', 'text', required)
      .addColumn('id', 'text', required)
      .addColumn('sha256', 'text', required)
      .addColumn('size', 'integer', required)
      .addColumn('content_type', 'text', required)
      .addColumn('expires', TIME, required)
      .addPrimaryKeyConstraint('artifacts_key', ['device', 'id']),
    table('payloads')
      .addColumn('label', 'text', (column) => column.primaryKey())
      .addColumn('key_id', 'text', required)
      .addColumn('expires', TIME, required)
      .addColumn('sealed', sql.raw(binary), required),
    index('payloads', 'expires'),
    index('payloads', 'key_id'),
  ];
  for (const step of steps) await step.execute();
}
