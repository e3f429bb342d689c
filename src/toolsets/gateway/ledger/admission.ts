import { randomUUID } from 'node:crypto';
import { now } from '../../../core/base/clock.js';
import { sortKeys } from '../../../core/base/text/json.js';
import { sha256 } from '../../../core/base/text/sha256.js';
import { MAX_PROMPT_BYTES, Refusal, type Submission, UNFINISHED_STATES } from '../common/contract.js';
import { readAttachments } from './artifacts.js';
import { appendEvent, nextSeq } from './events.js';
import { type Ledger, labelOf } from './ledger.js';
import type { Operation, Queries } from './schema.js';
import { findOperation } from './snapshots.js';

export type Admitted = { operation: Operation; replayed: boolean };

const UNTOUCHED = {
  state: 'accepted',
  error: null,
  throttled: 0,
  cancel_requested: 0,
  awaiting_approval: 0,
  warnings: '[]',
  remote_id: null,
  session_id: null,
  receipt: null,
  claimed: null,
} as const;

/** Stores a submission. An identical repeat gets the first operation back, whatever its state. */
export async function admitOperation(ledger: Ledger, device: string, submission: Submission): Promise<Admitted> {
  const { operation_id: id, flow_id, artifact_ids } = submission;
  const prompt = Buffer.from(submission.prompt);
  if (prompt.length > MAX_PROMPT_BYTES) {
    throw new Refusal('request_too_large', `The prompt has more than ${MAX_PROMPT_BYTES} bytes.`);
  }
  const fingerprint = sha256(JSON.stringify(sortKeys(submission)));
  return ledger.change(device, async (tx) => {
    const first = await findOperation(tx, { device, id });
    if (first?.fingerprint === fingerprint) return { operation: first, replayed: true };
    if (first) throw new Refusal('id_conflict', 'This operation id was already used with other content.');
    await checkRoom(ledger, tx, device);
    await readAttachments(ledger, tx, device, artifact_ids);
    const created = now();
    const operation: Operation = {
      ...UNTOUCHED,
      device,
      id,
      flow_id,
      fingerprint,
      created,
      updated: created,
      position: await nextSeq(tx, device),
      artifact_ids: JSON.stringify(artifact_ids),
      result_id: randomUUID(),
    };
    await tx.insertInto('operations').values(operation).execute();
    await appendEvent(tx, operation.position, operation);
    const expires = created + ledger.settings.payload_ttl_seconds;
    await ledger.putPayload(tx, labelOf('prompt', operation), prompt, expires);
    return { operation, replayed: false };
  });
}

async function checkRoom({ settings }: Ledger, tx: Queries, device: string): Promise<void> {
  const unfinished = tx.selectFrom('operations').where('state', 'in', UNFINISHED_STATES).where('device', '=', device);
  const { count } = await unfinished.select((eb) => eb.fn.countAll().as('count')).executeTakeFirstOrThrow();
  if (Number(count) < settings.max_unfinished) return;
  throw new Refusal('admission_full', `This device has ${settings.max_unfinished} unfinished operations.`);
}
