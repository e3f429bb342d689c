import type { Supervision } from '../../jobs/supervision.js';
import type { HermesJob } from './job.js';

/**
 * What the adapter needs from the process that runs it. A supervisor stores a run's texts with its job (driver.ts).
 * The gateway's broker must keep them off the disk, and reports progress to its ledger.
 */
export type RunHost = {
  /** The job through which the owner sees the run, stops it and answers its approvals. */
  run: Supervision<HermesJob>;
  /** `request` is the exact body for Hermes, kept so that a replay can repeat it. */
  read(kind: 'prompt' | 'request'): string;
  write(kind: 'request' | 'answer', text: string): void;
  /** Stores what has been learnt about the run. */
  save(): void;
  /** Takes each event, if the host keeps a log. */
  log?(event: object): void;
  /** Runs just before the prompt is sent, and may stop the job. */
  beforeSend?(): Promise<void>;
  onAccepted?(): void;
};
