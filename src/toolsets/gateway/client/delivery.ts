// Tells a Codex thread about a result that no tool call was waiting for, by queueing a message that points to it.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { now } from '../../../core/base/clock.js';
import { BridgeError, toBridgeError } from '../../../core/base/errors.js';
import { clip } from '../../../core/base/text/code-points.js';
import { dig, digString } from '../../../core/base/text/json.js';
import { type AppServer, verifyQueueSchema, withAppServer } from './codex-queue.js';
import { type Entry, factsOf } from './entry.js';
import type { Inbox } from './inbox.js';

type Outcome = Pick<Entry, 'delivery'> & Partial<Pick<Entry, 'delivery_note' | 'queue_id'>>;

/** How long to hold back the message, since a model that is between two waits will ask for the result anyway. */
const GRACE_SECONDS = 3;
const LOOK_AGAIN_MS = 1000;

const UNKNOWN: Outcome = {
  delivery: 'delivery_outcome_unknown',
  delivery_note: 'Codex did not confirm the pointer. It is not queued again, since Codex would show it twice.',
};

export async function keepDelivering(
  bridge: Bridge,
  inbox: Inbox,
  isAwaited: (id: string) => boolean,
  stop: AbortSignal,
): Promise<void> {
  const due = "thread IS NOT NULL AND delivery IN ('inline_pending', 'ready', 'enqueueing') AND finished <= ?";
  while (!stop.aborted) {
    const entry = inbox.select(due, now() - GRACE_SECONDS).find(({ id }) => !isAwaited(id));
    if (entry) await deliver(bridge, inbox, entry);
    else await sleep(LOOK_AGAIN_MS, undefined, { signal: stop }).catch(() => {});
  }
}

async function deliver(bridge: Bridge, inbox: Inbox, entry: Entry): Promise<void> {
  const { id } = entry;
  const current = (): Entry['delivery'] | undefined => inbox.find(id)?.delivery;
  // `enqueueing` means that a daemon was killed while queueing the message, which may or may not have arrived.
  const inDoubt = entry.delivery === 'enqueueing';
  if (!inDoubt) inbox.update(id, { delivery: 'ready' });
  let outcome: Outcome | undefined;
  try {
    if (!bridge.config.gateway.client.native_delivery) throw switchedOff();
    await verifyQueueSchema(bridge);
    outcome = await withAppServer(bridge, async (server) => {
      if (inDoubt) return findQueued(server, entry);
      if (current() !== 'ready') return undefined;
      inbox.update(id, { delivery: 'enqueueing' });
      return enqueue(server, entry);
    });
  } catch (error) {
    const unsupported: Outcome = { delivery: 'unsupported', delivery_note: toBridgeError(error).message };
    outcome = current() === 'enqueueing' ? UNKNOWN : unsupported;
  }
  if (!outcome || current() === 'inline_returned') return;
  const receipt = outcome.delivery === 'queued' ? 'delivered' : 'delivery_outcome_unknown';
  const owesReceipt = outcome.delivery !== 'unsupported' && factsOf(entry).result_id !== null;
  inbox.update(id, { ...outcome, ...(owesReceipt && { receipt_due: receipt }) });
}

/** Codex takes the message for the user's own words, so it holds only ids and nothing that Hermes wrote. */
async function enqueue(server: AppServer, entry: Entry): Promise<Outcome> {
  const { id, state, thread } = entry;
  const ids = `operation_id ${id}, result_id ${factsOf(entry).result_id ?? 'none'}`;
  const text = `A gateway operation has ended as ${state} (${ids}). Read it with gateway_get. Do not submit it again.`;
  const params = { threadId: thread, clientUserMessageId: id, input: [{ type: 'text', text }] };
  const reply = await server.request('thread/queue/add', params);
  const queued = reply && 'result' in reply && digString(reply.result, 'queuedSubmission', 'id');
  if (queued) return { delivery: 'queued', queue_id: queued };
  if (!reply || 'result' in reply) return findQueued(server, entry);
  return { delivery: 'unsupported', delivery_note: `Codex refused the pointer: ${clip(reply.error, 200)}` };
}

/** Looks for our message in the queue. If it is absent the outcome is unknown: Codex may have taken it already. */
async function findQueued(server: AppServer, { id, thread }: Entry): Promise<Outcome> {
  const listed = dig(await server.request('thread/queue/list', { threadId: thread }), 'result', 'data');
  const matches = Array.isArray(listed) ? listed.filter((item) => dig(item, 'clientUserMessageId') === id) : [];
  const queueId = matches.length === 1 && digString(matches[0], 'id');
  return queueId ? { delivery: 'queued', queue_id: queueId } : UNKNOWN;
}

function switchedOff(): BridgeError {
  return new BridgeError('not_configured', 'Late delivery is switched off.', 'See gateway.client.native_delivery.');
}
