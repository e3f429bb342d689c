import type { Bridge } from '../core/base/bridge/bridge.js';
import { now } from '../core/base/clock.js';
import { formatDuration, formatTime } from '../core/base/text/units.js';
import type { Decision } from '../core/jobs/approvals.js';
import type { Job } from '../core/jobs/job.js';
import { answerRequest, checkApprovable, type Request, requestOf } from '../owner/inbox/inbox.js';
import { askLine, requireTerminal } from './ask.js';
import { formatFields, formatQuote } from './format.js';
import { printNotice } from './output.js';

export const NOT_SENT = 'Nothing was sent.';

/** Shows a job's request and asks the owner to type APPROVE or DENY. Returns the job only if they confirmed. */
export async function confirmDecision(bridge: Bridge, job: Job, decision: Decision): Promise<Job | undefined> {
  requireTerminal('Run it yourself, in a terminal.');
  const request = await requestOf(bridge, job);
  printNotice(formatRequest(request));
  if (decision === 'approved') checkApprovable(request);
  const word = decision === 'approved' ? 'APPROVE' : 'DENY';
  const typed = await askLine(`Type ${word} to confirm: `);
  return typed?.trim().toUpperCase() === word ? answerRequest(bridge, request, decision) : undefined;
}

/** A job's state, for the line that confirms an answer. */
export function formatState({ state }: Job): string {
  return state === 'queued' ? 'queued, and starts by itself when there is room' : state;
}

/** The facts come last, so that a long prompt cannot push them off the screen. */
export function formatRequest({ approval, job, facts, prompt }: Request): string {
  const { subject, expires, blocker } = approval;
  const command = subject.kind === 'command' ? ['Command:', formatQuote(subject.command ?? '(not known)')] : [];
  const fields = formatFields({
    job_id: job.id,
    asked_by: job.caller,
    client: job.client,
    workspace: job.workspace,
    ...facts,
    flagged_as: subject.kind === 'command' ? subject.description : null,
    expires: `${formatTime(expires)} (in ${formatDuration(expires - now())})`,
    deny_only: blocker,
  });
  return ['Prompt:', formatQuote(prompt), ...command, '', fields, ''].join('\n');
}
