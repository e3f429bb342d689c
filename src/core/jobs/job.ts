import { type ClockMark, secondsSetBack } from '../os/clock-mark.js';
import type { ProcessId } from '../os/identity.js';

/** The states of a job that has not ended. A queued or running job has a supervisor process, or is about to get one. */
export const LIVE_STATES = ['awaiting_approval', 'queued', 'running'] as const;

/** These never change. */
export type FinalState = 'completed' | 'failed' | 'cancelled' | 'timed_out' | 'denied' | 'expired';

/** `unknown` ends a wait but is not final: later evidence, or the owner, settles it. */
export type JobState = (typeof LIVE_STATES)[number] | 'unknown' | FinalState;

export type StopCause = 'cancel' | 'deadline';

/** How a job ended. `actor` and `reason` are words for programs; `cause` is a sentence for people. */
export type Ending = {
  state: FinalState | 'unknown';
  actor: string;
  reason: string;
  cause?: string;
  /** Negative after a signal, and null if nobody saw the process end. */
  exitCode?: number | null;
  /** The agent provably never got the work, so the same request may be sent again. */
  neverRan?: true;
};

export type Outcome = Ending & {
  from: JobState;
  /** The owner has since deleted the job's prompt, output and record of changes. */
  pruned?: true;
  /** The owner has since undone all of the job's changes that can be undone. */
  undone?: boolean;
  /** Some of what it did was taken back, and some was not. */
  undonePartly?: boolean;
};

/** One piece of work for one agent. `Spec` is what was asked and `Report` what the agent has told so far. */
export type Job<Spec = object, Report = object> = {
  id: string;
  agent: string;
  state: JobState;
  /** The signed-in remote client that asked for it, if it came that way. */
  client: string | null;
  /** The name that the client gave itself. It is a label, not proof. */
  caller: string;
  requestId: string | null;
  /** A digest of the caller's raw input, which tells a retry from a reused request id. Null on old and imported jobs. */
  inputFingerprint: string | null;
  /** The digest that version 0.1.0 and hermes-mcp-bridge use for that. See `Intake.oldFingerprints`. */
  fingerprint: string;
  contextId: string | null;
  workspace: string | null;
  /** Jobs with the same slot share a concurrency limit. */
  slot: string | null;
  /** The conversation that the job is a turn of. */
  sessionId: string | null;
  /** The agent's own id for the work. */
  nativeId: string | null;
  spec: Spec;
  report: Partial<Report>;
  maxRuntimeSeconds: number;
  created: number;
  started: number | null;
  /** Taken when the job started, to detect that the system clock has since been set back. */
  clock?: ClockMark | null;
  finished: number | null;
  supervisor: ProcessId | null;
  /** How many supervisors have been started for it. */
  supervisions: number;
  child: ProcessId | null;
  /** Why it was told to stop. The first cause wins. */
  stop: StopCause | null;
  outcome: Outcome | null;
};

/** Something that the caller must know before trusting a result. */
export type Warning = { code: string; message: string };

export function isLive(job: Pick<Job, 'state'>): boolean {
  return LIVE_STATES.some((state) => state === job.state);
}

export function deadlineOf(job: Job): number {
  return (job.started ?? Number.POSITIVE_INFINITY) + job.maxRuntimeSeconds - secondsSetBack(job.clock);
}

export function failedWith(reason: string, cause: string): Ending {
  return { state: 'failed', actor: 'worker', reason, cause };
}

export function stoppedBy(cause: StopCause, job: Job): Ending {
  if (cause === 'cancel') {
    return {
      state: 'cancelled',
      actor: 'local_operator',
      reason: 'cancellation_requested',
      cause: 'It was cancelled.',
    };
  }
  const limit = `It was stopped at its runtime limit of ${job.maxRuntimeSeconds} s.`;
  return { state: 'timed_out', actor: 'watchdog', reason: 'runtime_limit_exceeded', cause: limit };
}

export function mintId(prefix: string, hexDigits: number): string {
  return prefix + Buffer.from(crypto.getRandomValues(new Uint8Array(hexDigits / 2))).toString('hex');
}
