// Jobs as the terminal shows them.
import { now } from '../core/base/clock.js';
import { ownerCommand } from '../core/base/config/owner-command.js';
import type { Home } from '../core/base/home.js';
import { clip } from '../core/base/text/code-points.js';
import { oneLine } from '../core/base/text/terminal.js';
import { formatDuration, formatTime } from '../core/base/text/units.js';
import type { UndoPlan } from '../core/workspace/changes/undo-plan.js';
import { listReviewPaths } from '../owner/jobs/draft-review.js';
import { shortId } from '../owner/jobs/ids.js';
import { type JobDetails, type JobRow, PRUNED, standingOf, UNDO_WORDS } from '../owner/jobs/jobs.js';
import {
  formatDraftTotals,
  formatTotals,
  listChangedPaths,
  listDraftPaths,
  listPlannedPaths,
  type PathLine,
} from '../owner/jobs/wording.js';
import { formatFields, formatQuote, formatTable } from './format.js';

export function formatJobList(jobs: JobRow[]): string {
  if (jobs.length === 0) return 'No jobs.';
  // Other jobs have their agent in their id, and no title but their prompt.
  const sandboxed = jobs.some((job) => job.sandboxed);
  const rows = jobs.map((job) => [
    shortId(job.id),
    standingOf(job),
    ...(sandboxed ? [job.agent] : []),
    formatDuration(now() - job.created),
    clip(job.caller, 16),
    job.pruned ? '(pruned)' : clip(job.title, 56),
  ]);
  const headings = sandboxed ? ['AGENT', 'AGE', 'ASKED BY', 'TITLE'] : ['AGE', 'ASKED BY', 'PROMPT'];
  return formatTable([['ID', 'STATE', ...headings], ...rows]);
}

export function formatJob(home: Home, job: JobDetails): string {
  const fields = formatFields({
    id: job.id,
    state: job.undo ? `${job.state}, then ${UNDO_WORDS[job.undo]}` : standingOf(job),
    agent: job.sandboxed ? job.agent : null,
    cause: job.cause,
    asked_by: job.caller,
    client: job.client,
    request_id: job.request_id,
    workspace: job.workspace,
    ...job.facts,
    created: formatTime(job.created),
    ran_for: job.started && formatDuration((job.finished ?? now()) - job.started),
  });
  const next = nextCommand(job);
  const sections = [
    fields,
    ...job.warnings.map(({ message }) => `Warning: ${oneLine(message)}`),
    job.pruned && PRUNED,
    job.prompt && `Prompt:\n${formatQuote(job.prompt)}`,
    job.answer && `Answer:\n${formatQuote(job.answer)}`,
    ...formatChanges(job),
    next && `Next: ${ownerCommand(home, ...next)}`,
  ];
  return sections.filter(Boolean).join('\n\n');
}

export function formatUndoPlan(plan: UndoPlan): string {
  const resumed = plan.resuming ? 'An earlier undo stopped part way.\n' : '';
  return resumed + formatPaths(`In ${oneLine(plan.workspace)}:`, listPlannedPaths(plan));
}

export function formatPaths(heading: string, paths: PathLine[]): string {
  return `${heading}\n${formatTable(paths.map(({ what, path, remark }) => ['', what, path, remark]))}`.trimEnd();
}

function formatChanges({ changes, draft }: JobDetails): string[] {
  if (!changes) return [];
  if (!draft) return [formatPaths(`Changes: ${formatTotals(changes)}`, listChangedPaths(changes))];
  return [
    formatPaths(`Changes: ${formatDraftTotals(changes)}`, listDraftPaths(changes)),
    ...listReviewPaths(draft).map(([heading, paths]) => formatPaths(`${heading}:`, paths)),
  ];
}

function nextCommand({ id, state, needs_approval, undo, changes, draft }: JobDetails): string[] | undefined {
  if (needs_approval) return ['approvals'];
  if (undo === 'unfinished') return ['jobs', 'undo', shortId(id)];
  if (state === 'unknown') return ['jobs', 'resolve', shortId(id)];
  if (state === 'running') return ['jobs', 'logs', shortId(id), '--follow'];
  if (draft?.waits) return ['jobs', 'apply', shortId(draft.latest ?? id)];
  return changes?.files.length ? ['jobs', 'diff', shortId(id)] : undefined;
}
