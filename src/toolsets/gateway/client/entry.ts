import type { Receipt, Snapshot, State } from '../common/contract.js';

/** Whose operations a call may see. `client` is a signed-in remote client, and `thread` a Codex thread. */
export type Scope = { client: string | null; thread: string | null };

/** `sending` means that the broker may or may not have received the submission. */
export const SUBMISSION_STATES = ['pending', 'sending', 'acknowledged', 'rejected', 'withdrawn'] as const;

export const CANCEL_STATES = ['none', 'requested', 'sent'] as const;

export const DELIVERY_STATES = [
  'inline_pending',
  'inline_returned',
  'ready',
  'enqueueing',
  'queued',
  'unsupported',
  'delivery_outcome_unknown',
] as const;

/** One operation as the laptop knows it. Its prompt and result are stored apart, encrypted. */
export type Entry = {
  id: string;
  scope: string;
  /** Set where a late result should be announced in a Codex thread. */
  thread: string | null;
  conversation: string;
  request_key: string;
  fingerprint: string;
  flow_id: string;
  artifact_ids: string;
  /** `queued` until the broker has acknowledged it. */
  state: State | 'queued';
  /** The newest snapshot's other fields, as JSON. */
  facts: string;
  submission: (typeof SUBMISSION_STATES)[number];
  cancel: (typeof CANCEL_STATES)[number];
  delivery: (typeof DELIVERY_STATES)[number];
  delivery_note: string | null;
  queue_id: string | null;
  receipt_due: Receipt['status'] | null;
  /** 1 if the broker later reported a different final state. */
  conflict: 0 | 1;
  finished: number | null;
};

export type Facts = Omit<Snapshot, 'operation_id' | 'flow_id' | 'state' | 'result'>;

export function factsOf(entry: Entry): Facts {
  return JSON.parse(entry.facts);
}

export function scopeKey({ client, thread }: Scope): string {
  return JSON.stringify([client, thread]);
}
