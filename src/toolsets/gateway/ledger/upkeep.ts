import { now } from '../../../core/base/clock.js';
import type { Ledger } from './ledger.js';

/** Small, since each payload may be an artifact of 10 MiB. */
const ROTATION_BATCH = 8;

/** Deletes the payloads, artifacts and events whose time is up. */
export async function expire(ledger: Ledger): Promise<void> {
  const { db, settings } = ledger;
  await db.deleteFrom('artifacts').where('expires', '<=', now()).execute();
  await db.deleteFrom('payloads').where('expires', '<=', now()).execute();
  const logs = await db
    .selectFrom('events')
    .select((eb) => ['device', eb.fn.max('seq').as('through')])
    .where('created', '<=', now() - settings.result_ttl_seconds)
    .groupBy('device')
    .execute();
  for (const { device, through } of logs) {
    await ledger.change(device, async (tx) => {
      await tx.updateTable('devices').set({ expired_through: through }).where('name', '=', device).execute();
      await tx.deleteFrom('events').where('device', '=', device).where('seq', '<=', through).execute();
    });
  }
}

/** Re-encrypts all payloads under a new key. It is safe to run beside a broker, and safe to interrupt. */
export async function rotateKey({ db, keyring }: Ledger): Promise<{ key_id: string; payloads: number }> {
  keyring.addKey();
  let payloads = 0;
  for (;;) {
    const current = keyring.currentId;
    // `<` or `>` can use the index, whereas `!=` would scan every row that is already done.
    const stale = db.selectFrom('payloads').where((eb) => eb('key_id', '<', current).or('key_id', '>', current));
    const rows = await stale.selectAll().limit(ROTATION_BATCH).execute();
    if (rows.length === 0) return { key_id: current, payloads };
    for (const row of rows) {
      const resealed = keyring.seal(row.label, keyring.open(row.label, row));
      await db.updateTable('payloads').set(resealed).where('label', '=', row.label).execute();
    }
    payloads += rows.length;
  }
}
