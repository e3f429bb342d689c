// A job as the Codex tools show it: the status words and field names of hermes-mcp-bridge.
import * as z from 'zod';
import type { CodexJob } from '../../../core/agents/codex/job.js';
import { codexUsage, codexWarnings } from '../../../core/agents/codex/result.js';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { now } from '../../../core/base/clock.js';
import { ownerCommand } from '../../../core/base/config/owner-command.js';
import { pendingApproval } from '../../../core/jobs/approvals.js';
import { deadlineOf, isLive, type JobState } from '../../../core/jobs/job.js';
import { changesOf, changeWarnings } from '../../../core/jobs/job-changes.js';
import {
  boolean,
  counts,
  type Fields,
  number,
  numberOrNull,
  string,
  stringOrNull,
  warnings,
} from '../../declare/results.js';
import { answerFields, answerView } from './answer.js';
import { changes } from './changes-view.js';

export const statusFields = {
  job_id: string,
  status: string,
  workspace: stringOrNull,
  mode: string,
  created: number,
  started: numberOrNull,
  exit_code: numberOrNull,
  recovered_after_restart: boolean,
  model: stringOrNull,
  reasoning_effort: stringOrNull,
  terminal: z
    .object({
      last_known_state: string,
      transitioned_at: numberOrNull,
      transition_actor: string,
      transition_reason: string,
      exit_signal: numberOrNull,
      result_reason: stringOrNull,
    })
    .nullable(),
  approval: z.object({ required: boolean, expires_at: number, policy_root: string }).nullable(),
  supervision_lost: boolean.optional(),
  supervision_reason: string.optional(),
  timeout_enforcement_pending: boolean.optional(),
  cause: stringOrNull,
  next: string,
};

export const outcomeFields = { ...answerFields, usage: counts.nullable(), changes, warnings };

export function statusWord(state: JobState): string {
  if (state === 'awaiting_approval') return 'pending_local_approval';
  return state === 'unknown' ? 'unknown_exit' : state;
}

export function statusView(bridge: Bridge, job: CodexJob): Fields<typeof statusFields> {
  const { spec, outcome } = job;
  const approval = pendingApproval(bridge, job.id);
  const exitCode = outcome?.exitCode ?? null;
  return {
    job_id: job.id,
    status: statusWord(job.state),
    workspace: job.workspace,
    mode: spec.mode,
    created: job.created,
    started: job.started,
    exit_code: exitCode,
    // hermes-mcp-bridge sets this for a running job without a known process. Here every running job has one.
    recovered_after_restart: job.state === 'running' && job.child === null,
    model: spec.model,
    reasoning_effort: spec.effort,
    terminal: outcome && {
      last_known_state: statusWord(outcome.from),
      transitioned_at: job.finished,
      transition_actor: outcome.actor,
      transition_reason: outcome.reason,
      exit_signal: exitCode !== null && exitCode < 0 ? -exitCode : null,
      result_reason: outcome.cause ?? null,
    },
    approval: approval ? { required: true, expires_at: approval.expires, policy_root: spec.policyRoot } : null,
    ...(job.state === 'running' &&
      job.report.adopted && { supervision_lost: true, supervision_reason: 'worker_unavailable_child_alive' }),
    ...(job.state === 'running' && now() > deadlineOf(job) && { timeout_enforcement_pending: true }),
    cause: outcome?.cause ?? null,
    next: nextStep(bridge, job),
  };
}

export function outcomeView(bridge: Bridge, job: CodexJob): Fields<typeof outcomeFields> {
  return {
    ...answerView(bridge, job),
    usage: codexUsage(bridge, job),
    changes: changesOf(bridge, job),
    warnings: [...codexWarnings(job), ...changeWarnings(bridge, job)],
  };
}

function nextStep({ home }: Bridge, job: CodexJob): string {
  if (job.state === 'awaiting_approval') {
    return `Nothing runs until the owner approves. Ask them to run \`${ownerCommand(home, 'codex-approve', job.id)}\` in a terminal.`;
  }
  if (isLive(job)) return 'Call codex_task_result with this job_id and wait_seconds.';
  return 'The job has ended. codex_task_result has its answer and log.';
}
