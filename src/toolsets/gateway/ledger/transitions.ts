// Every change of an operation, each with its event in one transaction. A final state never changes.
import { now } from '../../../core/base/clock.js';
import { BridgeError } from '../../../core/base/errors.js';
import type { Warning } from '../../../core/jobs/job.js';
import {
  type Fault,
  isFinal,
  MAX_RESULT_BYTES,
  MAX_RESULT_FILES,
  type Receipt,
  Refusal,
  type Result,
  type State,
} from '../common/contract.js';
import { type Content, storeArtifact } from './artifacts.js';
import { appendEvent, nextSeq } from './events.js';
import { type Ledger, labelOf } from './ledger.js';
import type { Operation, Queries } from './schema.js';
import { type OperationKey, readOperation } from './snapshots.js';

export type Answer = { state: 'completed'; text: string; files: Content[]; warnings: Warning[] };

export type Verdict = Answer | { state: 'canceled' } | { state: 'failed' | 'outcome_unknown'; error: Fault };

export type Progress = Partial<Pick<Operation, 'remote_id' | 'session_id' | 'awaiting_approval'>>;

type Patch = Partial<Operation>;

const CANCEL_UNCONFIRMED = JSON.stringify({
  code: 'cancel_unconfirmed',
  message: 'Hermes is being told to stop, and has not confirmed it yet.',
});

const CLEARED: Fault = {
  code: 'cleared_by_owner',
  message: 'The owner closed this operation while its outcome was unknown. Part or all of the work may have been done.',
};

export const RESULT_TOO_LARGE: Verdict = {
  state: 'failed',
  error: {
    code: 'result_too_large',
    message: `Hermes did the work, but its answer is over ${MAX_RESULT_BYTES} bytes or ${MAX_RESULT_FILES} files. Ask for less.`,
  },
};

/** accepted → running. Only the caller that wins this may send the prompt. */
export function claim(ledger: Ledger, key: OperationKey): Promise<Operation | undefined> {
  return transition(ledger, key, ['accepted'], () => ({ state: 'running', claimed: now() }));
}

/** running → accepted, once it is proven that Hermes did not take the prompt. */
export function unclaim(ledger: Ledger, key: OperationKey): Promise<Operation | undefined> {
  return transition(ledger, key, ['running'], ({ cancel_requested }) => ({
    state: cancel_requested ? 'canceled' : 'accepted',
    claimed: null,
    remote_id: null,
    error: null,
  }));
}

/** Stores progress from Hermes. An operation whose outcome was unknown goes back to `running`. */
export function noteProgress(ledger: Ledger, key: OperationKey, progress: Progress): Promise<Operation | undefined> {
  return transition(ledger, key, ['running', 'outcome_unknown'], ({ cancel_requested }) => ({
    ...progress,
    state: 'running',
    error: cancel_requested ? CANCEL_UNCONFIRMED : null,
  }));
}

export function settle(ledger: Ledger, key: OperationKey, verdict: Verdict): Promise<Operation | undefined> {
  if (verdict.state === 'completed' && isTooLarge(verdict)) return settle(ledger, key, RESULT_TOO_LARGE);
  return transition(ledger, key, ['accepted', 'running', 'outcome_unknown'], async (operation, tx) => {
    const ended: Patch = { state: verdict.state, awaiting_approval: 0, error: null };
    if (verdict.state === 'canceled') return ended;
    if (verdict.state !== 'completed') return { ...ended, error: JSON.stringify(verdict.error) };
    await storeResult(ledger, tx, operation, verdict);
    return { ...ended, warnings: JSON.stringify(verdict.warnings) };
  });
}

/** Work that waits is canceled at once. Otherwise the dispatcher passes the request on. */
export async function requestCancel(ledger: Ledger, key: OperationKey): Promise<Operation> {
  const changed = await transition(ledger, key, ['accepted', 'running', 'outcome_unknown'], ({ state }) => {
    if (state === 'accepted') return { state: 'canceled' };
    return state === 'running' ? { cancel_requested: 1, error: CANCEL_UNCONFIRMED } : { cancel_requested: 1 };
  });
  return changed ?? readOperation(ledger.db, key);
}

/** outcome_unknown → failed, which frees the conversation and the device's quota. */
export async function clearUnknown(ledger: Ledger, key: OperationKey): Promise<Operation> {
  const cleared = await transition(ledger, key, ['outcome_unknown'], () => ({
    state: 'failed',
    error: JSON.stringify(CLEARED),
  }));
  if (cleared) return cleared;
  const message = `The operation is ${(await readOperation(ledger.db, key)).state}.`;
  throw new BridgeError('conflict', message, 'Only one whose outcome is unknown can be cleared.');
}

export function wasCleared({ error }: Operation): boolean {
  return JSON.parse(error ?? '{}').code === CLEARED.code;
}

export async function recordReceipt(ledger: Ledger, device: string, receipt: Receipt): Promise<void> {
  const { id, state, result_id } = await readOperation(ledger.db, { device, id: receipt.operation_id });
  if (result_id !== receipt.result_id || !(isFinal(state) || state === 'outcome_unknown')) {
    throw new Refusal('result_conflict', 'The operation has no result with that id.');
  }
  const update = ledger.db.updateTable('operations').set({ receipt: receipt.status });
  // A late `stored` must not undo `delivered`.
  await update
    .where('id', '=', id)
    .where('device', '=', device)
    .where((eb) => eb.or([eb('receipt', 'is', null), eb('receipt', '=', 'stored')]))
    .execute();
}

/** Undefined if the operation is in none of the states `from`. */
function transition(
  ledger: Ledger,
  key: OperationKey,
  from: State[],
  decide: (operation: Operation, tx: Queries) => Patch | Promise<Patch>,
): Promise<Operation | undefined> {
  return ledger.change(key.device, async (tx) => {
    const before = await readOperation(tx, key);
    if (!from.includes(before.state)) return undefined;
    const patch = await decide(before, tx);
    if (JSON.stringify({ ...before, ...patch }) === JSON.stringify(before)) return before;
    const changed = { ...patch, updated: Math.max(now(), before.updated + 0.001) };
    await tx.updateTable('operations').set(changed).where('id', '=', key.id).where('device', '=', key.device).execute();
    const after = { ...before, ...changed };
    await appendEvent(tx, await nextSeq(tx, key.device), after);
    return after;
  });
}

function isTooLarge({ text, files }: Answer): boolean {
  const size = files.reduce((sum, { bytes }) => sum + bytes.length, Buffer.byteLength(text));
  return size > MAX_RESULT_BYTES || files.length > MAX_RESULT_FILES;
}

async function storeResult(ledger: Ledger, tx: Queries, operation: Operation, { text, files }: Answer): Promise<void> {
  const expires = now() + ledger.settings.result_ttl_seconds;
  const result: Result = { text, artifacts: [] };
  for (const file of files) result.artifacts.push(await storeArtifact(ledger, tx, operation.device, file, expires));
  await ledger.putPayload(tx, labelOf('result', operation), Buffer.from(JSON.stringify(result)), expires);
}
