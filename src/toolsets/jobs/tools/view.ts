// A job as the jobs toolset shows it. A field with nothing to say is left out, since every reply costs a model tokens.
import * as z from 'zod';
import type { DraftJob } from '../../../core/agents/drafts/job.js';
import { titleOf } from '../../../core/agents/drafts/title.js';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { jobLink } from '../../../core/base/config/owner-link.js';
import { clip } from '../../../core/base/text/code-points.js';
import { fateOf } from '../../../core/jobs/fate.js';
import { isLive } from '../../../core/jobs/job.js';
import { changesOf } from '../../../core/jobs/job-changes.js';
import { readReview } from '../../../core/workspace/drafts/layout.js';
import { largestReply } from '../../declare/reply-size.js';
import { boolean, type Fields, number, string, warnings } from '../../declare/results.js';
import { answerView, noteFor } from '../../default/tools/answer.js';
import { changes as recordedChanges } from '../../default/tools/changes-view.js';
import { draftAdvice, draftFields, draftView, fateState } from '../../default/tools/draft-view.js';
import { readLastSteps } from '../progress.js';

const PATH_CHARS = 200;
const LISTED = 50;

const identityFields = { job_id: string, state: string, title: string, agent: string, mode: string, workspace: string };

export const rowFields = { ...identityFields, created: number, draft: fateState.optional() };

const changes = recordedChanges
  .unwrap()
  .omit({ not_covered: true, overlapped: true, patch_truncated: true })
  .extend({
    /** The files that could run by themselves once they are applied. */
    review: z.array(z.object({ path: string, kind: string })).optional(),
    /** Ignored and protected paths that the job wrote. */
    not_applied: z.array(string).optional(),
  });

export const summaryFields = {
  ...identityFields,
  model: string.optional(),
  cause: string.optional(),
  /** The newest steps of a job that has not ended. */
  steps: z.array(string).optional(),
  answer: string.optional(),
  answer_truncated: boolean.optional(),
  changes: changes.optional(),
  ...draftFields,
  /** The job on the owner's page. */
  page_url: string.optional(),
  warnings: warnings.optional(),
  note: string.optional(),
  next: string.optional(),
};

export type Summary = Fields<typeof summaryFields>;

export function rowView(bridge: Bridge, job: DraftJob): Fields<typeof rowFields> {
  return { ...identityOf(bridge, job), created: Math.floor(job.created), draft: fateOf(bridge, job)?.state };
}

export async function summaryView(bridge: Bridge, job: DraftJob): Promise<Summary> {
  const facts = { ...identityOf(bridge, job), model: job.spec.plan.model ?? undefined, cause: job.outcome?.cause };
  const draft = { ...draftView(bridge, job), page_url: jobLink(bridge.config.ui, job.id) };
  if (isLive(job)) {
    const steps = await readLastSteps(bridge, job);
    return { ...facts, ...draft, ...(steps.length > 0 && { steps, note: noteFor(job) }), next: nextStep(bridge, job) };
  }

  const { answer, answer_truncated } = answerView(bridge, job);
  const failure = job.report.recording?.failure;
  const warned = [
    // `refused_hosts` says that already.
    ...(job.report.warnings ?? []).filter(({ code }) => code !== 'hosts_refused'),
    ...(failure ? [{ code: 'changes_not_recorded', message: failure }] : []),
  ];
  const rest = {
    ...draft,
    ...(warned.length > 0 && { warnings: warned }),
    note: noteFor(job),
    next: nextStep(bridge, job),
  };
  return largestReply(LISTED, (listed) => ({
    ...facts,
    ...(answer && { answer }),
    ...(answer_truncated && { answer_truncated }),
    changes: changesView(bridge, job, listed),
    ...rest,
  }));
}

export function nextStep(bridge: Bridge, job: DraftJob): string | undefined {
  return isLive(job) ? 'Call job_get with this job_id and wait_seconds.' : draftAdvice(bridge, job);
}

function identityOf(bridge: Bridge, job: DraftJob): Fields<typeof identityFields> {
  const { id, state, workspace, spec } = job;
  return { job_id: id, state, title: titleOf(bridge, job), agent: spec.agent, mode: spec.mode, workspace };
}

function changesView(bridge: Bridge, job: DraftJob, listed: number): z.input<typeof changes> | undefined {
  const recorded = job.spec.mode === 'draft' && changesOf(bridge, job);
  if (!recorded) return undefined;
  const { added, changed, deleted, lines_added, lines_removed, files, files_truncated } = recorded;
  const { notes, notApplied } = readReview(bridge.home, job.id);
  const review = notes.slice(0, listed).map(({ path, kind }) => ({ path: clip(path, PATH_CHARS), kind }));
  const left = notApplied.slice(0, listed).map(({ path }) => clip(path, PATH_CHARS));
  return {
    ...{ added, changed, deleted, lines_added, lines_removed },
    files: files.slice(0, listed),
    files_truncated: files_truncated || [files, notes, notApplied].some(({ length }) => length > listed),
    ...(review.length > 0 && { review }),
    ...(left.length > 0 && { not_applied: left }),
  };
}
