import { failureOf } from '../../base/attempt.js';
import { now } from '../../base/clock.js';
import { digNumber, type JsonObject } from '../../base/text/json.js';
import {
  type Approval,
  COMMAND_MARGIN_SECONDS,
  closeApproval,
  latestApproval,
  openApproval,
  recordDelivery,
} from '../../jobs/approvals.js';
import { auditJob } from '../../jobs/audit.js';
import type { Supervision } from '../../jobs/supervision.js';
import { type Ask, isFreshlyAsking } from './asks.js';
import type { HermesClient } from './client.js';
import { type HermesJob, warn } from './job.js';

/** The bridge and Hermes start timing a request at slightly different moments. */
export const CLOCK_SLACK_SECONDS = 1;

/** Hermes timestamps a request and, just after, the run's status. A larger gap means that something else happened. */
const STAMP_GAP_SECONDS = 0.5;

/** Keeps the owner's inbox in step with what a run is asking, and carries each decision to Hermes once. */
export class ApprovalRelay {
  constructor(
    private readonly run: Supervision<HermesJob>,
    private readonly timeoutSeconds: number,
  ) {}

  /** The owner's decision that Hermes has yet to get. Call it before fetching the status, which must be the newer. */
  undelivered(): Approval | undefined {
    const approval = latestApproval(this.run.runtime, this.run.job.id);
    const decided = approval?.state === 'approved' || approval?.state === 'denied';
    return decided && approval.delivery === null ? approval : undefined;
  }

  async deliver(client: HermesClient, approval: Approval, ask: Ask | undefined, status: JsonObject): Promise<void> {
    const { runtime, job } = this.run;
    if (!ask || keyOf(approval) !== ask.key)
      return this.settle(approval, 'Hermes is no longer waiting on that command.');
    const objection = approval.state === 'approved' && objectionTo(approval, ask, status);
    if (objection) return this.settle(approval, objection);
    // Stored first: a supervisor that takes over must not answer a second time.
    recordDelivery(runtime, approval.id, 'sending');
    // Never `session` or `always`, which would approve a whole class of commands.
    const choice = approval.state === 'approved' ? 'once' : 'deny';
    const answer = { choice, ...(ask.binding ?? { resolve_all: false }) };
    const failure = await failureOf(() => client.post(`/v1/runs/${job.nativeId}/approval`, answer));
    if (!failure && choice === 'deny') warn(job, 'command_denied');
    this.settle(approval, failure?.message ?? 'delivered');
  }

  /** Opens and closes requests in the owner's inbox so that it shows `ask`, which the run is waiting on now. */
  mirror(ask: Ask | undefined): void {
    const { runtime, job } = this.run;
    const latest = latestApproval(runtime, job.id);
    const same = latest !== undefined && keyOf(latest) === ask?.key;
    if (latest?.state === 'pending' && (!same || now() >= latest.expires)) {
      const expired = now() >= latest.expires - CLOCK_SLACK_SECONDS;
      if (closeApproval(runtime, latest.id, expired ? 'expired' : 'withdrawn') && expired) this.noteExpiry();
    }
    const expires = (ask?.asked ?? 0) + this.timeoutSeconds;
    // An answer that never reached Hermes leaves the request open, so the owner is asked again.
    const unanswered = !same || (latest.delivery !== null && latest.delivery !== 'delivered');
    if (!ask || !unanswered || now() >= expires || this.undelivered()) return;
    const { key, command, description, blocker } = ask;
    openApproval(runtime, job, { subject: { kind: 'command', key, command, description }, blocker, expires });
    auditJob(runtime, job, 'approval_requested', 'pending');
    this.run.announce();
  }

  private settle(approval: Approval, delivery: string): void {
    const { runtime, job } = this.run;
    this.run.save();
    recordDelivery(runtime, approval.id, delivery);
    const outcome = delivery === 'delivered' ? delivery : 'not_delivered';
    auditJob(runtime, job, 'answer', outcome, { approval_id: approval.id });
  }

  private noteExpiry(): void {
    const { runtime, job } = this.run;
    warn(job, 'command_expired');
    auditJob(runtime, job, 'approval_expired', 'expired');
  }
}

function objectionTo(approval: Approval, ask: Ask, status: JsonObject): string | null {
  if (approval.expires - now() < COMMAND_MARGIN_SECONDS / 2) return 'The request was about to expire.';
  // The stream may lag. The status shows whether anything has happened since the request was made.
  const movedOn = !isFreshlyAsking(status) || (digNumber(status, 'updated_at') ?? 0) > ask.asked + STAMP_GAP_SECONDS;
  return !ask.binding && movedOn ? 'The run has moved on since that request was made.' : ask.blocker;
}

function keyOf({ subject }: Approval): string | undefined {
  return subject.kind === 'command' ? subject.key : undefined;
}
