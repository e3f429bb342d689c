// A job as the Hermes tools show it: the status words and field names of hermes-mcp-bridge.
import * as z from 'zod';
import type { HermesJob } from '../../../core/agents/hermes/job.js';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { now } from '../../../core/base/clock.js';
import { pendingApproval } from '../../../core/jobs/approvals.js';
import { isLive } from '../../../core/jobs/job.js';
import { textLength } from '../../../core/jobs/texts.js';
import { howToAnswer } from '../../declare/ask-owner.js';
import { boolean, counts, type Fields, number, string, stringOrNull, warnings } from '../../declare/results.js';

export const HERMES_ERROR = 'Hermes reported an error; inspect Hermes locally.';

const STATUS_WORDS = [
  'pending',
  'queued',
  'started',
  'running',
  'waiting_for_approval',
  'completed',
  'failed',
  'cancelled',
  'unknown',
] as const;
const EARLY_WORDS = ['pending', 'queued', 'started', 'running'] as const;
const EVENTS =
  /^(run\.(started|running|completed|failed|cancelled)|tool\.(started|completed|failed)|approval\.required)$/;

export const requestedFields = {
  requested_model: stringOrNull,
  requested_provider: stringOrNull,
  requested_model_options: z.record(string, string).nullable(),
};

/** The status fields that every view of a run has. */
export const standingFields = {
  run_id: string,
  status: z.enum(STATUS_WORDS),
  cause: string.optional(),
  reason: string.optional(),
  lost: boolean.optional(),
  stopping: boolean.optional(),
  upstream_unreachable: boolean.optional(),
  warnings: warnings.optional(),
  approval: z.object({ required: boolean, expires_at: number }).optional(),
  next: string.optional(),
};

export const statusFields = {
  ...standingFields,
  ...requestedFields,
  session_id: string.optional(),
  model: string.optional(),
  reported_model: string.optional(),
  usage: counts.optional(),
  last_event: string.optional(),
  error: string.optional(),
  output_chars: number,
  age_seconds: number,
  stale: boolean.optional(),
  approval_stale: boolean.optional(),
};

export function requested({ spec }: HermesJob): Fields<typeof requestedFields> {
  return { requested_model: spec.model, requested_provider: spec.provider, requested_model_options: spec.modelOptions };
}

export function standing(bridge: Bridge, job: HermesJob): Fields<typeof standingFields> {
  const { report, outcome } = job;
  const runId = String(job.nativeId);
  const approval = pendingApproval(bridge, job.id);
  return {
    run_id: runId,
    status: approval ? 'waiting_for_approval' : statusWord(job),
    ...(outcome?.cause && { cause: outcome.cause, reason: outcome.reason }),
    ...(job.state === 'unknown' && { lost: outcome?.reason === 'run_forgotten' }),
    ...(isLive(job) && job.stop && { stopping: true }),
    ...(isLive(job) && report.unreachable && { upstream_unreachable: true }),
    ...(report.warnings && { warnings: report.warnings }),
    ...(approval && {
      approval: { required: true, expires_at: approval.expires },
      next: `Hermes wants to run a flagged command. Ask the owner to ${howToAnswer(bridge, job.id, ['approve', runId], ['deny', runId])}.`,
    }),
  };
}

export function statusView(bridge: Bridge, job: HermesJob): Fields<typeof statusFields> {
  const { report } = job;
  const { stale_run_seconds, approval_stale_seconds } = bridge.config.hermes;
  const age = Math.floor(now() - job.created);
  const view = standing(bridge, job);
  return {
    ...view,
    ...requested(job),
    ...(job.sessionId && { session_id: job.sessionId }),
    ...(report.model && { model: report.model, reported_model: report.model }),
    ...(report.usage && { usage: report.usage }),
    ...(report.lastEvent && { last_event: eventWord(report.lastEvent) }),
    ...(hasError(job) && { error: HERMES_ERROR }),
    output_chars: textLength(bridge, job.id, 'answer'),
    age_seconds: age,
    ...((isLive(job) || job.state === 'unknown') && age >= stale_run_seconds && { stale: true }),
    ...(view.approval && age >= approval_stale_seconds && { approval_stale: true }),
  };
}

export function statusWord({ state, report }: HermesJob): (typeof STATUS_WORDS)[number] {
  if (state === 'completed' || state === 'cancelled' || state === 'unknown') return state;
  if (state !== 'queued' && state !== 'running') return 'failed';
  // Hermes keeps this status after a request has expired. Only our inbox knows whether a request is open.
  if (report.status === 'waiting_for_approval') return 'running';
  return EARLY_WORDS.find((word) => word === (report.status ?? 'started')) ?? 'unknown';
}

export function hasError({ state, report }: HermesJob): boolean {
  return state === 'failed' || report.hasError === true;
}

function eventWord(event: string): string {
  if (event === 'approval.request') return 'approval.required';
  return EVENTS.test(event) ? event : 'unknown';
}
