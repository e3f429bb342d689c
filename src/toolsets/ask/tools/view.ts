// A job and a failure as the ask tools show them: the status words and codes of hermes-agent-mcp-bridge.
import * as z from 'zod';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import type { BridgeError, ErrorCode } from '../../../core/base/errors.js';
import { countChars, sliceChars } from '../../../core/base/text/code-points.js';
import type { JsonObject } from '../../../core/base/text/json.js';
import { maskProse } from '../../../core/base/text/mask-prose.js';
import { pendingApproval } from '../../../core/jobs/approvals.js';
import { readPage } from '../../../core/jobs/texts.js';
import { howToAnswer } from '../../declare/ask-owner.js';
import { largestReply } from '../../declare/reply-size.js';
import { boolean, type Fields, string, warnings } from '../../declare/results.js';
import { noteFor } from '../../default/tools/answer.js';
import { type AskJob, isCommandAsk } from '../job.js';

export const jobFields = {
  job_id: string,
  status: z.enum(['queued', 'running', 'succeeded', 'failed']),
  truncated: boolean,
  result: string.optional(),
  note: string.optional(),
  error: z.object({ code: z.enum(['hermes_error', 'timeout', 'interrupted']), message: string }).optional(),
  outcome_unknown: boolean.optional(),
  warnings: warnings.optional(),
  next: string.optional(),
};

export type JobView = Fields<typeof jobFields>;

const TOOL_ERRORS: Partial<Record<ErrorCode, string>> = {
  invalid_argument: 'invalid_input',
  limit_exceeded: 'invalid_input',
  conflict: 'invalid_input',
};

export function jobView(bridge: Bridge, job: AskJob): JobView {
  const warned = !isCommandAsk(job) && job.report.warnings && { warnings: job.report.warnings };
  const base = { job_id: job.id, truncated: false, ...warned };
  if (job.state === 'queued' || job.state === 'running')
    return { ...base, status: job.state, next: nextStep(bridge, job) };
  if (job.state !== 'completed') return { ...base, status: 'failed', ...failureOf(job) };
  const { text, nextOffset } = readPage(bridge, job.id, 'answer', 0, bridge.config.ask.max_reply_chars);
  const masked = maskProse(text);
  const length = countChars(masked);
  return largestReply<JobView>(length, (count) => ({
    ...base,
    status: 'succeeded',
    result: sliceChars(masked, 0, count),
    truncated: nextOffset !== null || count < length,
    note: noteFor(job),
  }));
}

export function toFailure({ facts }: BridgeError): JsonObject {
  return { error: { ...facts, code: TOOL_ERRORS[facts.code] ?? facts.code } };
}

function nextStep(bridge: Bridge, job: AskJob): string {
  if (!pendingApproval(bridge, job.id)) return 'Call get_job with this job_id and wait_seconds.';
  return `Hermes wants to run a flagged command. Ask the owner to ${howToAnswer(bridge, job.id, ['approvals'])}.`;
}

/** An unknown outcome is shown as a failure, since clients of these tools poll until `succeeded` or `failed`. */
function failureOf({ state, outcome }: AskJob): Pick<JobView, 'error' | 'outcome_unknown'> {
  const message = outcome?.cause ?? `The job is ${state}.`;
  if (state === 'timed_out') return { error: { code: 'timeout', message } };
  if (state === 'unknown') return { error: { code: 'interrupted', message }, outcome_unknown: true };
  const interrupted = state === 'cancelled' || outcome?.reason === 'run_interrupted';
  return { error: { code: interrupted ? 'interrupted' : 'hermes_error', message } };
}
