// The job through which the owner sees an operation's run, stops it and answers its approvals. It has no texts.
import type { HermesReport, HermesSpec } from '../../../core/agents/hermes/job.js';
import type { OwnerSide } from '../../../core/agents/owner-side.js';
import type { Ending, Job } from '../../../core/jobs/job.js';
import type { Driver } from '../../../core/jobs/supervision.js';

export type GatewayJob = Job<HermesSpec & { operationId: string }, HermesReport>;

export const BROKER_STOPPED: Ending = {
  state: 'failed',
  actor: 'watchdog',
  reason: 'broker_stopped',
  cause: 'The broker stopped. The operation itself is safe in the ledger, and the next broker takes it up.',
};

/** The broker supervises these jobs itself, so this driver runs only after the broker has died. */
export const driver: Driver<GatewayJob> = { drive: async () => BROKER_STOPPED };

export const owner: OwnerSide<GatewayJob> = {
  describe: ({ spec, nativeId }) => ({
    run_id: nativeId,
    prompt: `encrypted; read it with \`bridge gateway operations ${spec.operationId}\``,
  }),
};
