// Drafts as the terminal shows them.
import { agentNameOf } from '../core/agents/drafts/job.js';
import { titleOf } from '../core/agents/drafts/title.js';
import type { Bridge } from '../core/base/bridge/bridge.js';
import { ownerCommand } from '../core/base/config/owner-command.js';
import { oneLine } from '../core/base/text/terminal.js';
import { formatCount } from '../core/base/text/units.js';
import type { Job } from '../core/jobs/job.js';
import type { ApplyPlan } from '../core/workspace/drafts/apply.js';
import { requireRecord } from '../owner/jobs/changes.js';
import type { Applied, ApplyChoice } from '../owner/jobs/draft-apply.js';
import { describeFate, listReviewPaths, reviewOf } from '../owner/jobs/draft-review.js';
import { shortId } from '../owner/jobs/ids.js';
import { warningsOf } from '../owner/jobs/jobs.js';
import { formatBranchResult, formatDraftTotals, listDraftPaths } from '../owner/jobs/wording.js';
import { formatFields } from './format.js';
import { formatPaths } from './job-text.js';

const VERBS = { added: 'create', changed: 'change', deleted: 'delete' } as const;

/** All that the owner should know before deciding, apart from the diff. */
export function formatDraft(bridge: Bridge, job: Job): string {
  const changes = requireRecord(bridge, job);
  const review = reviewOf(bridge, job);
  const fields = formatFields({
    job_id: job.id,
    title: titleOf(bridge, job),
    agent: agentNameOf(job),
    asked_by: job.caller,
    client: job.client,
    workspace: job.workspace,
    ...(review && describeFate(review)),
  });
  const files = formatPaths(`Changes: ${formatDraftTotals(changes)}`, listDraftPaths(changes));
  return [fields, files, ...formatCautions(bridge, job)].join('\n\n');
}

/** The review notes, what is never applied, and the warnings. */
export function formatCautions(bridge: Bridge, job: Job): string[] {
  const review = reviewOf(bridge, job);
  return [
    ...(review ? listReviewPaths(review) : []).map(([heading, paths]) => formatPaths(`${heading}:`, paths)),
    ...warningsOf(bridge, job).map(({ message }) => `Warning: ${oneLine(message)}`),
  ];
}

/** For an owner who cannot be asked now. */
export function formatDraftCommands({ home }: Bridge, { id }: Job): string {
  const command = (verb: string): string => ownerCommand(home, 'jobs', verb, shortId(id));
  return formatFields({
    'To read it:': command('diff'),
    'To apply it:': command('apply'),
    'To drop it:': command('discard'),
  });
}

export function formatApplyPlan(plan: ApplyPlan, { commit, branch }: ApplyChoice): string {
  const place = branch === undefined ? 'In' : `On a new branch ${oneLine(branch)} of`;
  const paths = [
    ...plan.steps.map(({ path, change, merged }) => ({
      what: VERBS[change],
      path,
      remark: merged ? 'merged with your edits' : '',
    })),
    ...plan.withheld.map((path) => ({ what: 'omit', path, remark: 'it is protected' })),
    ...plan.carried.map((path) => ({ what: 'carry', path, remark: 'your uncommitted work gets a commit first' })),
  ];
  return [
    plan.resuming && 'An earlier apply or undo stopped part way. That apply is finished first.',
    paths.length > 0 && formatPaths(`${place} ${oneLine(plan.workspace)}:`, paths),
    plan.steps.length === 0 && 'No file needs to change.',
    plan.left > 0 && `Left out: ${formatCount(plan.left, 'changed file')} that you did not choose.`,
    commit && "The draft's edits are committed on your current branch.",
  ]
    .filter(Boolean)
    .join('\n');
}

export function formatApplied({ home }: Bridge, job: Job, applied: Applied): string {
  const { steps, branch, fate } = applied;
  const command = (verb: string, id: string): string => ownerCommand(home, 'jobs', verb, shortId(id));
  return [
    formatResult(applied),
    branch === null && steps.length > 0 && `To take the files back: ${command('undo', job.id)}`,
    fate.state === 'working' && 'A follow-up is under way, so the draft stays open.',
    fate.waits && `The rest of the draft waits: ${command('apply', fate.latest ?? job.id)}`,
  ]
    .filter(Boolean)
    .join('\n');
}

function formatResult({ steps, commit, branch }: Applied): string {
  const files = formatCount(steps.length, 'file');
  const hash = commit?.slice(0, 12);
  if (branch === null) return `Applied: ${files} changed${hash ? `, and committed as ${hash}` : ''}.`;
  return formatBranchResult(branch, files, hash);
}
