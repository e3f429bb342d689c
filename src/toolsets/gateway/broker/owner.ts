// What the owner sees of the ledger, and does to it, on the server.
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { toIsoTime } from '../../../core/base/clock.js';
import { BridgeError } from '../../../core/base/errors.js';
import type { Snapshot, State } from '../common/contract.js';
import { changingKeys } from '../common/files.js';
import { listDevices, revokeDevice } from '../ledger/devices.js';
import { type Ledger, labelOf, withLedger } from '../ledger/ledger.js';
import type { Operation } from '../ledger/schema.js';
import { snapshotOf, unfinishedOperations } from '../ledger/snapshots.js';
import { clearUnknown } from '../ledger/transitions.js';
import { rotateKey } from '../ledger/upkeep.js';

export type DeviceRow = { name: string; status: 'paired' | 'revoked'; paired_at: string; unfinished: number };

export type OperationRow = {
  operation_id: string;
  device: string;
  state: State;
  error: string | null;
  created: number;
};

export type OperationDetail = Snapshot & { device: string; receipt: string | null; prompt: string | null };

const RECENT = 20;

export function describeDevices(bridge: Bridge): Promise<DeviceRow[]> {
  return withLedger(bridge, async (ledger) => {
    const unfinished = await unfinishedOperations(ledger);
    return (await listDevices(ledger)).map(({ name, revoked, created }) => ({
      name,
      status: revoked === null ? 'paired' : 'revoked',
      paired_at: toIsoTime(created),
      unfinished: unfinished.filter(({ device }) => device === name).length,
    }));
  });
}

export async function revoke(bridge: Bridge, device: string): Promise<void> {
  await withLedger(bridge, (ledger) => revokeDevice(ledger, device));
  audit(bridge, 'revoke_device', device);
}

/** All that are unfinished, and the most recent others. Newest first. */
export function listOperations(bridge: Bridge): Promise<OperationRow[]> {
  return withLedger(bridge, async (ledger) => {
    const recent = await ledger.db
      .selectFrom('operations')
      .selectAll()
      .orderBy('created', 'desc')
      .limit(RECENT)
      .execute();
    const all = new Map([...recent, ...(await unfinishedOperations(ledger))].map((row) => [row.result_id, row]));
    return [...all.values()].map(toRow).sort((a, b) => b.created - a.created);
  });
}

export function describeOperation(bridge: Bridge, id: string, device?: string): Promise<OperationDetail> {
  return withLedger(bridge, async (ledger) => {
    const operation = await findById(ledger, id, device);
    const prompt = (await ledger.readPayload(ledger.db, labelOf('prompt', operation)))?.toString() ?? null;
    return { ...(await snapshotOf(ledger, operation)), device: operation.device, receipt: operation.receipt, prompt };
  });
}

export async function clearOperation(bridge: Bridge, id: string, device?: string): Promise<OperationRow> {
  const cleared = await withLedger(bridge, async (ledger) => clearUnknown(ledger, await findById(ledger, id, device)));
  audit(bridge, 'clear_unknown', cleared.id);
  return toRow(cleared);
}

export async function rotate(bridge: Bridge): Promise<{ key_id: string; payloads: number }> {
  const rotated = await changingKeys(bridge.home, () => withLedger(bridge, rotateKey));
  audit(bridge, 'rotate_key', rotated.key_id);
  return rotated;
}

/** Devices choose their own ids, so two can share one. */
async function findById({ db }: Ledger, id: string, device?: string): Promise<Operation> {
  const all = await db.selectFrom('operations').selectAll().where('id', '=', id.toLowerCase()).execute();
  const [only, another] = all.filter((operation) => operation.device === (device ?? operation.device));
  if (!only) throw new BridgeError('not_found', 'There is no such operation.', 'See `bridge gateway operations`.');
  if (another) throw new BridgeError('conflict', 'Several devices have used that id.', 'Name one with --device.');
  return only;
}

function toRow({ id, device, state, error, created }: Operation): OperationRow {
  return { operation_id: id, device, state, error: JSON.parse(error ?? '{}').code ?? null, created };
}

function audit(bridge: Bridge, action: string, subject: string): void {
  bridge.audit.record({ component: 'gateway', action, subject, outcome: 'done' });
}
