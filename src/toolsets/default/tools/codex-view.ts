// A job as the Codex tools show it: the status words and field names of hermes-mcp-bridge.
import * as z from 'zod';
import type { CodexSpec } from '../../../core/agents/codex/job.js';
import { codexUsage, codexWarnings } from '../../../core/agents/codex/result.js';
import { isDraftJob } from '../../../core/agents/drafts/job.js';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { now } from '../../../core/base/clock.js';
import { pendingApproval } from '../../../core/jobs/approvals.js';
import { deadlineOf, isLive, type JobState, type Warning } from '../../../core/jobs/job.js';
import { changesOf, changeWarnings } from '../../../core/jobs/job-changes.js';
import { grantFor, listGrants } from '../../../core/workspace/grants.js';
import { approvalAdvice } from '../../declare/ask-owner.js';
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
import type { CodexTask } from '../codex-jobs.js';
import { answerFields, answerView } from './answer.js';
import { changes } from './changes-view.js';
import { draftAdvice, draftFields, draftView } from './draft-view.js';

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
  ...draftFields,
  next: string,
};

export const outcomeFields = { ...answerFields, usage: counts.nullable(), changes, warnings };

export function statusWord(state: JobState): string {
  if (state === 'awaiting_approval') return 'pending_local_approval';
  return state === 'unknown' ? 'unknown_exit' : state;
}

/** A draft stores no policy root, since it needs no approval. So it shows the one that covers its folder now. */
export function settingsOf(bridge: Bridge, job: CodexTask): Pick<CodexSpec, 'model' | 'effort' | 'policyRoot'> {
  if (!isDraftJob(job)) return job.spec;
  const grant = grantFor(listGrants(bridge, 'codex'), job.workspace);
  return { ...job.spec.asked, policyRoot: grant?.path ?? job.workspace };
}

export function taskWarnings(job: CodexTask): Warning[] {
  return isDraftJob(job) ? [] : codexWarnings(job);
}

export function statusView(bridge: Bridge, job: CodexTask): Fields<typeof statusFields> {
  const { spec, outcome } = job;
  const { model, effort, policyRoot } = settingsOf(bridge, job);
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
    model,
    reasoning_effort: effort,
    terminal: outcome && {
      last_known_state: statusWord(outcome.from),
      transitioned_at: job.finished,
      transition_actor: outcome.actor,
      transition_reason: outcome.reason,
      exit_signal: exitCode !== null && exitCode < 0 ? -exitCode : null,
      result_reason: outcome.cause ?? null,
    },
    approval: approval ? { required: true, expires_at: approval.expires, policy_root: policyRoot } : null,
    ...(job.state === 'running' &&
      job.report.adopted && { supervision_lost: true, supervision_reason: 'worker_unavailable_child_alive' }),
    ...(job.state === 'running' && now() > deadlineOf(job) && { timeout_enforcement_pending: true }),
    cause: outcome?.cause ?? null,
    ...(isDraftJob(job) && draftView(bridge, job)),
    next: nextStep(bridge, job),
  };
}

export function outcomeView(bridge: Bridge, job: CodexTask): Fields<typeof outcomeFields> {
  return {
    ...answerView(bridge, job),
    usage: codexUsage(bridge, job, Boolean(isDraftJob(job) ? job.spec.follows : job.spec.resumesJob)),
    changes: changesOf(bridge, job),
    warnings: [...taskWarnings(job), ...changeWarnings(bridge, job)],
  };
}

function nextStep(bridge: Bridge, job: CodexTask): string {
  if (job.state === 'awaiting_approval') return approvalAdvice(bridge, job.id, ['codex-approve', job.id]);
  if (isLive(job)) return 'Call codex_task_result with this job_id and wait_seconds.';
  const ended = 'The job has ended. codex_task_result has its answer and log.';
  return isDraftJob(job) ? `${ended} ${draftAdvice(bridge, job)}` : ended;
}
