// Sends submissions, cancels and receipts to the broker. It recognises repeats, so anything in doubt is resent.
import * as z from 'zod';
import { isRefusal, type RefusalCode, snapshotSchema } from '../common/contract.js';
import { type Entry, factsOf } from './entry.js';
import type { Inbox } from './inbox.js';
import type { Link } from './link.js';

/** Permanent refusals: sending the submission again would not help. */
const FOR_GOOD: RefusalCode[] = [
  'invalid_request',
  'id_conflict',
  'not_found',
  'request_too_large',
  'artifacts_too_large',
  'unsupported_artifact',
];

const LOOK_AGAIN_MS = 5000;

/** Returns after `stop`, and throws when the link breaks. */
export async function keepSending(link: Link, inbox: Inbox, stop: AbortSignal): Promise<void> {
  while (!stop.aborted) {
    const seen = inbox.changes.count;
    await sendDue(link, inbox);
    await inbox.changes.after(seen, LOOK_AGAIN_MS, stop);
  }
}

/** Sends cancels, then submissions, then just one receipt, so that a backlog of receipts delays no work. */
async function sendDue(link: Link, inbox: Inbox): Promise<void> {
  for (const entry of inbox.select(
    "state IN ('queued', 'accepted', 'running', 'outcome_unknown') AND cancel = 'requested'",
  )) {
    await cancel(link, inbox, entry);
  }
  const nextToSend = (): Entry | undefined =>
    inbox.select("state = 'queued' AND cancel = 'none' ORDER BY rowid LIMIT 1")[0];
  for (let entry = nextToSend(); entry && (await submit(link, inbox, entry)); entry = nextToSend());
  for (const entry of inbox.select('receipt_due IS NOT NULL LIMIT 1')) await sendReceipt(link, inbox, entry);
}

/** Returns false if the broker is full. Later submissions then wait too, so that a conversation keeps its order. */
async function submit(link: Link, inbox: Inbox, { id, flow_id, artifact_ids, submission }: Entry): Promise<boolean> {
  const prompt = inbox.readPayload('prompt', id);
  if (submission === 'pending') inbox.update(id, { submission: 'sending' });
  try {
    const body = { operation_id: id, flow_id, prompt, artifact_ids: JSON.parse(artifact_ids) };
    inbox.apply([await link.post('/v1/operations', body, snapshotSchema)]);
  } catch (error) {
    if (isRefusal(error, 'admission_full')) return false;
    if (!isRefusal(error, ...FOR_GOOD)) throw error;
    inbox.conclude(id, { state: 'failed', submission: 'rejected' }, error.fault);
  }
  return true;
}

async function cancel(link: Link, inbox: Inbox, { id, state }: Entry): Promise<void> {
  try {
    inbox.apply([await link.post(`/v1/operations/${id}/cancel`, {}, snapshotSchema)]);
  } catch (error) {
    if (!isRefusal(error, 'not_found')) throw error;
    if (state === 'queued') inbox.conclude(id, { state: 'canceled', submission: 'withdrawn' }, null);
    else inbox.markLost(id);
  }
  inbox.update(id, { cancel: 'sent' });
}

async function sendReceipt(link: Link, inbox: Inbox, entry: Entry): Promise<void> {
  const { id, receipt_due: status } = entry;
  try {
    await link.post('/v1/receipts', { operation_id: id, result_id: factsOf(entry).result_id, status }, z.unknown());
  } catch (error) {
    if (!isRefusal(error, 'result_conflict', 'not_found', 'invalid_request')) throw error;
  }
  // A newer receipt may have come due meanwhile.
  if (inbox.find(id)?.receipt_due === status) inbox.update(id, { receipt_due: null });
}
