import { sha256 } from '../../../core/base/text/sha256.js';
import type { Fault, PeerPolicy } from '../common/contract.js';
import type { Operation } from '../ledger/schema.js';
import type { Progress, Verdict } from '../ledger/transitions.js';

/** One operation as it is handed to a peer, with the callbacks that update the ledger. */
export type Turn = {
  operation: Operation;
  /** Fires when the device asks to cancel. */
  canceled: AbortSignal;
  /** Marks the operation as running. Call it just before sending the prompt, and send nothing if it returns false. */
  claim(): Promise<boolean>;
  report(progress: Progress): void;
};

export type Message = {
  /** The prompt, then its attachments. */
  texts: string[];
  /** The previous operation of the same conversation. */
  previous: Operation | undefined;
};

/** A way to reach Hermes. */
export type Peer = {
  policy: Omit<PeerPolicy, 'peer'>;
  /** Returns a description of the agent that answers, or throws the reason why none does. */
  check(): Promise<string>;
  /** Sends the prompt and waits for the outcome. `not_sent` means that Hermes provably did not take it. */
  send(turn: Turn, message: Message): Promise<Verdict | 'not_sent'>;
  /** Waits for the outcome of work that Hermes already has. Undefined if an unknown outcome is still unknown. */
  resume(turn: Turn, remoteId: string): Promise<Verdict | undefined>;
};

export function failed(code: string, message: string, details?: Fault['details']): Verdict {
  return { state: 'failed', error: { code, message, details } };
}

export function unknown(code: string, cause: string): Verdict {
  const message = `${cause} It is not sent again, and it holds its conversation until it is settled or cleared.`;
  return { state: 'outcome_unknown', error: { code, message, details: { recommended_action: 'contact_operator' } } };
}

/** The id under which Hermes knows a flow. It includes the device, since two devices may choose the same flow id. */
export function conversationOf({ device, flow_id }: Operation): string {
  return sha256(`${device}/${flow_id}`).slice(0, 32);
}
