import { sha256 } from '../../../core/base/text/sha256.js';
import type { Fault, PeerPolicy } from '../common/contract.js';
import type { Operation } from '../ledger/schema.js';
import type { Progress, Verdict } from '../ledger/transitions.js';

/** An operation in the hands of a peer. */
export type Turn = {
  operation: Operation;
  /** Fires when the device asks to cancel. */
  canceled: AbortSignal;
  /** Stores that the prompt is about to be sent. Call it last before sending, and send nothing if it says no. */
  claim(): Promise<boolean>;
  report(progress: Progress): void;
};

export type Message = {
  /** The prompt, then its attachments. */
  texts: string[];
  /** The conversation's turn before this one. */
  previous: Operation | undefined;
};

/** A way to reach Hermes. */
export type Peer = {
  policy: Omit<PeerPolicy, 'peer'>;
  /** Says what answers, or throws the reason why nothing does. */
  check(): Promise<string>;
  /** Follows the work to its end. `not_sent` means that Hermes provably never got it, and may take it later. */
  send(turn: Turn, message: Message): Promise<Verdict | 'not_sent'>;
  /** The same for work that Hermes already has, under `remoteId`. Undefined if there is no news of unknown work. */
  resume(turn: Turn, remoteId: string): Promise<Verdict | undefined>;
};

export function failed(code: string, message: string, details?: Fault['details']): Verdict {
  return { state: 'failed', error: { code, message, details } };
}

export function unknown(code: string, cause: string): Verdict {
  const message = `${cause} It is not sent again, and it holds its conversation until it is settled or cleared.`;
  return { state: 'outcome_unknown', error: { code, message, details: { recommended_action: 'contact_operator' } } };
}

/** Names a flow to Hermes. Two devices that choose the same flow id still get conversations of their own. */
export function conversationOf({ device, flow_id }: Operation): string {
  return sha256(`${device}/${flow_id}`).slice(0, 32);
}
