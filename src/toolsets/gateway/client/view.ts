// An operation as the tools show it.
import * as z from 'zod';
import { countChars, sliceChars } from '../../../core/base/text/code-points.js';
import { type Fault, isFinal, resultSchema, snapshotSchema } from '../common/contract.js';
import { CANCEL_STATES, DELIVERY_STATES, type Entry, factsOf, SUBMISSION_STATES } from './entry.js';
import { type Inbox, OPERATION_LOST } from './inbox.js';

export type Page = { offset: number; maxChars: number };

export const FIRST_PAGE: Page = { offset: 0, maxChars: 12_000 };

const RESULT_EXPIRED: Fault = { code: 'result_expired', message: 'This result is no longer kept.' };

const pagedResult = resultSchema.extend({ total_chars: z.number(), next_offset: z.number().nullable() });

export const viewSchema = snapshotSchema.extend({
  state: z.enum(['queued', ...snapshotSchema.shape.state.options]),
  result: pagedResult.nullable(),
  conversation: z.string().nullable(),
  submission_state: z.enum(SUBMISSION_STATES),
  cancel_state: z.enum(CANCEL_STATES),
  delivery_state: z.enum(DELIVERY_STATES),
  delivery_note: z.string().nullable(),
  queue_submission_id: z.string().nullable(),
  snapshot_conflict: z.boolean(),
  result_expired: z.boolean(),
  /** What to do about an operation that has not ended. */
  next: z.string().nullable(),
});

export type View = z.output<typeof viewSchema>;

/** `offline` says why the broker cannot be reached, if it cannot. */
export function viewOf(inbox: Inbox, entry: Entry, page: Page, offline: string | undefined): View {
  const facts = factsOf(entry);
  const result = inbox.readResult(entry.id);
  const expired = entry.state === 'completed' && !result;
  return {
    operation_id: entry.id,
    flow_id: entry.flow_id,
    conversation: entry.conversation || null,
    state: entry.state,
    ...facts,
    error: expired ? RESULT_EXPIRED : facts.error,
    result: result && { ...result, ...pageOf(result.text, page) },
    submission_state: entry.submission,
    cancel_state: entry.cancel,
    delivery_state: entry.delivery,
    delivery_note: entry.delivery_note,
    queue_submission_id: entry.queue_id,
    snapshot_conflict: entry.conflict === 1,
    result_expired: expired,
    next: isFinal(entry.state) ? null : advice(inbox, entry, offline),
  };
}

export function pageOf(text: string, { offset, maxChars }: Page): Omit<z.output<typeof pagedResult>, 'artifacts'> {
  const total = countChars(text);
  const end = offset + maxChars;
  return { text: sliceChars(text, offset, maxChars), total_chars: total, next_offset: end < total ? end : null };
}

function advice(inbox: Inbox, entry: Entry, offline: string | undefined): string {
  const { error, awaiting_approval, approval_url } = factsOf(entry);
  if (error?.code === OPERATION_LOST) return 'Ask the user before you submit it again.';
  if (entry.state === 'outcome_unknown') return `Do not submit it again unasked. ${howToClear(entry)}`;
  if (offline) {
    const fate = entry.state === 'queued' ? 'It is stored, and is sent' : 'This may be out of date, and is updated';
    return `${offline} ${fate} when the link is back. Do not submit it again.`;
  }
  if (awaiting_approval) {
    const where = approval_url ? `at ${approval_url}` : '`bridge approvals` on the server';
    return `Hermes waits for the owner to answer ${where}. Tell the user.`;
  }
  const holder = inbox.awaited().find(({ state, flow_id }) => state === 'outcome_unknown' && flow_id === entry.flow_id);
  if (entry.state === 'accepted' && holder && factsOf(holder).error?.code !== OPERATION_LOST) {
    return `It waits behind an operation whose outcome is unknown. ${howToClear(holder)}`;
  }
  const turn = entry.state === 'accepted' ? "It waits for its turn, the conversation's rate limit or Hermes. " : '';
  return `${turn}Call gateway_wait, or come back later with gateway_get. Do not submit it again.`;
}

function howToClear({ id }: Entry): string {
  return `The owner can free the conversation with \`bridge gateway clear ${id}\` on the server.`;
}
