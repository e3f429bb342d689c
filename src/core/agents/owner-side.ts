import type { Bridge } from '../base/bridge/bridge.js';
import type { JsonObject } from '../base/text/json.js';
import type { Job, Warning } from '../jobs/job.js';

/** One step of a job as a person reads it. `detail` is what the step printed, or why it failed. */
export type TranscriptEntry = {
  kind: 'message' | 'command' | 'edit' | 'tool' | 'error' | 'note';
  text: string;
  detail?: string;
  /** The step has only begun. A later entry with the same text tells how it went. */
  begun?: true;
};

/** How the owner's commands treat an agent's jobs. */
export type OwnerSide<Kind extends Job = Job> = {
  /** What the owner should know of a job besides its prompt. */
  describe(job: Kind): Record<string, string | null>;
  /** What its client is warned of, apart from `report.warnings` and the warnings about its changes. */
  warnings?(job: Kind): Warning[];
  /** The steps in one JSON line of a job's log. Left out where the log is plain text. */
  transcribe?(event: JsonObject): TranscriptEntry[];
  /** Checks the policy again, and lets a job that awaits approval start. */
  approveStart?(bridge: Bridge, job: Kind, approvalId: number): void;
  /** Asks the agent again about a job whose outcome is unknown. */
  refresh?(bridge: Bridge, job: Kind): Promise<Kind>;
  /** Tells the agent to give up a job whose outcome is unknown, before the owner resolves that job. */
  release?(job: Kind): Promise<void>;
  /** Deletes what the agent keeps of a job outside its texts. It runs inside the pruning transaction. */
  prune?(bridge: Bridge, job: Kind): void;
};
