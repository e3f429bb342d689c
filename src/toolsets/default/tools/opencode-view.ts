// A job as the OpenCode tools show it: the status words, actors and reasons of hermes-mcp-bridge.

import { OPENCODE_TRANSITIONS, type Transition } from '../../../core/agents/opencode/audit-words.js';
import { type OpenCodeJob, PERMISSION_REASON } from '../../../core/agents/opencode/job.js';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { ownerCommand } from '../../../core/base/config/owner-command.js';
import { isLive, type JobState } from '../../../core/jobs/job.js';
import { changesOf, changeWarnings } from '../../../core/jobs/job-changes.js';
import { approvalAdvice } from '../../declare/ask-owner.js';
import { counts, type Fields, number, numberOrNull, string, stringOrNull, warnings } from '../../declare/results.js';
import { answerFields, answerView } from './answer.js';
import { changes } from './changes-view.js';

export const ackFields = { job_id: string, status: string, session_id: stringOrNull, model: string };

export const statusFields = {
  ...ackFields,
  created: number,
  started: numberOrNull,
  finished: numberOrNull,
  exit_code: numberOrNull,
  transition_actor: stringOrNull,
  transition_reason: stringOrNull,
  result_reason: stringOrNull,
  cause: stringOrNull,
  next: string,
};

export const outcomeFields = { ...answerFields, usage: counts.nullable(), changes, warnings };

const STATUS_WORDS: Partial<Record<JobState, string>> = {
  awaiting_approval: 'pending_local_approval',
  queued: 'pending',
  timed_out: 'failed',
  unknown: 'unknown_exit',
};

const CANCELLED_EARLY: Transition = { actor: 'controller', reason: 'cancel_before_start' };

export function ackView({ id, state, outcome, sessionId, spec }: OpenCodeJob): Fields<typeof ackFields> {
  const status = outcome?.reason === PERMISSION_REASON ? 'permission_required' : (STATUS_WORDS[state] ?? state);
  return { job_id: id, status, session_id: sessionId, model: spec.model };
}

export function statusView(bridge: Bridge, job: OpenCodeJob): Fields<typeof statusFields> {
  const { actor = null, reason = null } = transitionOf(job) ?? {};
  return {
    ...ackView(job),
    created: job.created,
    started: job.started,
    finished: job.finished,
    exit_code: job.outcome?.exitCode ?? null,
    transition_actor: actor,
    transition_reason: reason,
    result_reason: job.state === 'completed' ? null : reason,
    cause: job.outcome?.cause ?? null,
    next: nextStep(bridge, job),
  };
}

export function outcomeView(bridge: Bridge, job: OpenCodeJob): Fields<typeof outcomeFields> {
  return {
    ...answerView(bridge, job),
    usage: job.report.usage ?? null,
    changes: changesOf(bridge, job),
    warnings: changeWarnings(bridge, job),
  };
}

export function transitionOf({ state, outcome }: OpenCodeJob): Transition | undefined {
  if (!outcome) return undefined;
  if (state === 'cancelled' && outcome.from === 'queued') return CANCELLED_EARLY;
  return OPENCODE_TRANSITIONS[outcome.reason] ?? outcome;
}

function nextStep(bridge: Bridge, job: OpenCodeJob): string {
  if (job.state === 'awaiting_approval') return approvalAdvice(bridge, job.id);
  if (isLive(job)) return 'Call opencode_task_result with this job_id and wait_seconds.';
  if (job.state === 'unknown') {
    return `No other OpenCode job starts until the owner runs \`${ownerCommand(bridge.home, 'jobs', 'resolve', job.id)}\`.`;
  }
  return 'The job has ended. opencode_task_result has its answer, changes and log.';
}
