// What the supervisor and the client tell each other.
import type { TranscriptEntry } from '../../owner-side.js';

export type Orders = {
  file: string;
  args: string[];
  /** The conversation to continue. */
  session: string | null;
  mode: string | null;
  model: string | null;
};

/** One line of the client's output. */
export type ClientEvent =
  /** `lost` says why the conversation that was to be continued was not. */
  | { type: 'session'; id: string; lost?: string; version?: string }
  | ({ type: 'step' } & TranscriptEntry)
  /** `answered` is false if the agent said nothing after its last call of a tool. */
  | { type: 'end'; stop: string; answered: boolean }
  /** If the agent `exited`, the reason is on its stderr. */
  | { type: 'failure'; message: string; exited: boolean };
