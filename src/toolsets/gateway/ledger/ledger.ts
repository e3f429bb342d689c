import { existsSync } from 'node:fs';
import { attempt } from '../../../core/base/attempt.js';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { now } from '../../../core/base/clock.js';
import { approvalsLink } from '../../../core/base/config/owner-link.js';
import type { Config } from '../../../core/base/config/schema.js';
import { isLoopbackUrl } from '../../../core/base/config/sections/http.js';
import { BridgeError } from '../../../core/base/errors.js';
import type { Home } from '../../../core/base/home.js';
import { brokerKeyFile, makeGatewayFolder } from '../common/files.js';
import { Keyring } from '../common/keyring.js';
import { Pulse } from '../common/pulse.js';
import { type Engine, openSqlite } from './engine.js';
import type { Operation, Queries } from './schema.js';

export type BrokerSettings = Config['gateway']['broker'];

/** A payload that never expires, so that a wrong key shows even while the ledger is otherwise empty. */
const KEY_CHECK = 'key check';

/** The broker's durable storage: a database, and the keys to its payloads. */
export class Ledger {
  readonly db: Queries;
  /** Fires after each commit in this process. Changes by other processes are found by polling. */
  readonly changes = new Pulse();
  private readonly changesByDevice = new Map<string, Pulse>();

  constructor(
    readonly engine: Engine,
    readonly keyring: Keyring,
    readonly settings: BrokerSettings,
    /** Where the owner can answer an approval from another machine, as the config is now. */
    readonly approvalUrl: () => string | undefined,
  ) {
    this.db = engine.db;
  }

  /** Throws, before anything is written, unless the key file has every key that the stored data needs. */
  static async open(bridge: Bridge): Promise<Ledger> {
    const keyring = new Keyring(brokerKeyFile(bridge));
    if (!existsSync(keyring.file)) {
      const action = 'Run `bridge gateway init` for a new broker, or restore the file from its backup.';
      throw new BridgeError('not_configured', `There is no key file ${keyring.file}.`, action);
    }
    const settings = bridge.config.gateway.broker;
    const engine = await openEngine(bridge.home, settings.database_url);
    const ledger = new Ledger(engine, keyring, settings, () => remoteApprovalsLink(bridge));
    try {
      keyring.verifyHolds(await keysInUse(ledger.db));
      await ledger.putPayload(ledger.db, KEY_CHECK, Buffer.alloc(0), Number.MAX_SAFE_INTEGER);
      return ledger;
    } catch (error) {
      await ledger.close();
      throw error;
    }
  }

  /**
   * A transaction that begins by locking the device's row. That takes SQLite's write lock, and on PostgreSQL it
   * lines up one device's changes, so that quotas hold and events are numbered in the order of their commits.
   */
  async change<Value>(device: string, work: (tx: Queries) => Promise<Value>): Promise<Value> {
    const value = await this.db.transaction().execute(async (tx) => {
      const unchanged = tx.updateTable('devices').set((eb) => ({ last_event: eb.ref('last_event') }));
      await unchanged.where('name', '=', device).execute();
      return work(tx);
    });
    this.changes.fire();
    this.changesOf(device).fire();
    return value;
  }

  changesOf(device: string): Pulse {
    const changes = this.changesByDevice.get(device) ?? new Pulse();
    this.changesByDevice.set(device, changes);
    return changes;
  }

  async putPayload(tx: Queries, label: string, plain: Buffer, expires: number): Promise<void> {
    const row = { label, expires, ...this.keyring.seal(label, plain) };
    await tx
      .insertInto('payloads')
      .values(row)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  /** Undefined once it has expired. */
  async readPayload(tx: Queries, label: string): Promise<Buffer | undefined> {
    const query = tx.selectFrom('payloads').selectAll().where('label', '=', label).where('expires', '>', now());
    const row = await query.executeTakeFirst();
    return row && this.keyring.open(label, row);
  }

  close(): Promise<void> {
    return this.db.destroy();
  }
}

/** A config that has become unreadable must not keep devices from their snapshots. */
function remoteApprovalsLink(bridge: Bridge): string | undefined {
  const link = attempt(() => approvalsLink(bridge.config.ui));
  return link && !isLoopbackUrl(link) ? link : undefined;
}

export async function withLedger<Value>(bridge: Bridge, work: (ledger: Ledger) => Promise<Value>): Promise<Value> {
  const ledger = await Ledger.open(bridge);
  try {
    return await work(ledger);
  } finally {
    await ledger.close();
  }
}

export async function openEngine(home: Home, url: string | undefined): Promise<Engine> {
  makeGatewayFolder(home);
  return url ? (await import('./postgres.js')).openPostgres(url) : openSqlite(home);
}

export async function keysInUse(db: Queries): Promise<string[]> {
  const rows = await db.selectFrom('payloads').select('key_id').distinct().execute();
  return rows.map(({ key_id }) => key_id);
}

export function labelOf(
  kind: 'prompt' | 'result' | 'artifact',
  { device, id }: Pick<Operation, 'device' | 'id'>,
): string {
  return `${kind} ${device}/${id}`;
}
