// Reads operations, and turns them into the snapshots that devices receive.

import { now, toIsoTime } from '../../../core/base/clock.js';
import { type Fault, isFinal, Refusal, type Snapshot, UNFINISHED_STATES } from '../common/contract.js';
import { type Ledger, labelOf } from './ledger.js';
import type { Operation, Queries } from './schema.js';

export type OperationKey = Pick<Operation, 'device' | 'id'>;

const RESULT_EXPIRED: Fault = { code: 'result_expired', message: 'The broker no longer keeps this result.' };

export function findOperation(tx: Queries, { device, id }: OperationKey): Promise<Operation | undefined> {
  return tx.selectFrom('operations').selectAll().where('id', '=', id).where('device', '=', device).executeTakeFirst();
}

export async function readOperation(tx: Queries, key: OperationKey): Promise<Operation> {
  const operation = await findOperation(tx, key);
  if (!operation) throw new Refusal('not_found', 'The broker has no such operation.');
  return operation;
}

/** The unfinished operations of all devices. Each device's are in the order of submission. */
export function unfinishedOperations({ db }: Ledger): Promise<Operation[]> {
  const query = db.selectFrom('operations').selectAll().where('state', 'in', UNFINISHED_STATES);
  return query.orderBy('position').execute();
}

/** The flow's newest operation that has a Hermes session. */
export function previousTurn({ db }: Ledger, { device, flow_id }: Operation): Promise<Operation | undefined> {
  const flow = db.selectFrom('operations').selectAll().where('flow_id', '=', flow_id).where('device', '=', device);
  return flow.where('session_id', 'is not', null).orderBy('created', 'desc').limit(1).executeTakeFirst();
}

/** Whether the flow has used up its rate limit, which slows down two agents that keep talking to each other. */
export async function isFlowAtLimit({ db, settings }: Ledger, { device, flow_id }: Operation): Promise<boolean> {
  const windowStart = now() - settings.flow_window_seconds;
  const { count } = await db
    .selectFrom('operations')
    .select((eb) => eb.fn.countAll().as('count'))
    .where('flow_id', '=', flow_id)
    .where('device', '=', device)
    // An older prompt had expired by then. This lets the index pass over a long conversation's past.
    .where('created', '>', windowStart - settings.payload_ttl_seconds)
    .where('claimed', '>', windowStart)
    .executeTakeFirstOrThrow();
  return Number(count) >= settings.flow_limit;
}

export async function snapshotOf(ledger: Ledger, operation: Operation): Promise<Snapshot> {
  const { state } = operation;
  const completed = state === 'completed';
  const result = completed ? await ledger.readPayload(ledger.db, labelOf('result', operation)) : undefined;
  return {
    operation_id: operation.id,
    flow_id: operation.flow_id,
    state,
    result_id: isFinal(state) || state === 'outcome_unknown' ? operation.result_id : null,
    result: result ? JSON.parse(result.toString()) : null,
    error: completed && !result ? RESULT_EXPIRED : JSON.parse(operation.error ?? 'null'),
    remote_task_id: operation.remote_id,
    awaiting_approval: operation.awaiting_approval === 1,
    approval_url: operation.awaiting_approval === 1 ? ledger.approvalUrl() : undefined,
    warnings: JSON.parse(operation.warnings),
    created_at: toIsoTime(operation.created),
    updated_at: toIsoTime(operation.updated),
  };
}
