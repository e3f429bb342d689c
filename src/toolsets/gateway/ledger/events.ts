import { now } from '../../../core/base/clock.js';
import { Refusal, type Snapshot } from '../common/contract.js';
import type { Ledger } from './ledger.js';
import type { Operation, Queries } from './schema.js';
import { snapshotOf } from './snapshots.js';

export type LedgerEvent = { seq: number; snapshot: Snapshot };

/** Small, since each event may carry a whole result. */
export const EVENT_BATCH = 16;

/** Call it within `Ledger.change`. */
export async function nextSeq(tx: Queries, device: string): Promise<number> {
  const bump = tx.updateTable('devices').set((eb) => ({ last_event: eb('last_event', '+', 1) }));
  return (await bump.where('name', '=', device).returning('last_event').executeTakeFirstOrThrow()).last_event;
}

export async function appendEvent(tx: Queries, seq: number, operation: Operation): Promise<void> {
  const event = { device: operation.device, seq, operation: JSON.stringify(operation), created: now() };
  await tx.insertInto('events').values(event).execute();
}

/** The next few events after the cursor. Throws if events after the cursor have already expired. */
export async function readEvents(ledger: Ledger, device: string, after: number): Promise<LedgerEvent[]> {
  const { db } = ledger;
  const query = db.selectFrom('events').selectAll().where('device', '=', device).where('seq', '>', after);
  const rows = await query.orderBy('seq').limit(EVENT_BATCH).execute();
  // Read this after the events, so that we notice if some of them expired before the first query.
  const log = await db.selectFrom('devices').selectAll().where('name', '=', device).executeTakeFirstOrThrow();
  if (after > log.last_event) throw new Refusal('invalid_cursor', 'The cursor is ahead of the ledger.');
  if (after < log.expired_through) {
    throw new Refusal('retention_gap', 'Events after the cursor have expired.', { resume_after: log.expired_through });
  }
  return Promise.all(
    rows.map(async ({ seq, operation }) => ({ seq, snapshot: await snapshotOf(ledger, JSON.parse(operation)) })),
  );
}
