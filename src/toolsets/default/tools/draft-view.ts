// What a client is told of a sandboxed job besides its output. The Codex tools and the jobs toolset share it.
import * as z from 'zod';
import type { DraftJob } from '../../../core/agents/drafts/job.js';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { ownerCommand } from '../../../core/base/config/owner-command.js';
import { decisionLink, jobLink } from '../../../core/base/config/owner-link.js';
import { FATES, type Fate, fateOf } from '../../../core/jobs/fate.js';
import { type Fields, string } from '../../declare/results.js';

const SHOWN_HOSTS = 20;

export const fateState = z.enum(Object.keys(FATES) as Fate['state'][]);

export const draftFields = {
  draft: z
    .object({
      state: fateState,
      reason: string.optional(),
      branch: string.optional(),
      commit: string.optional(),
      /** The job whose diff the owner reviews, where that is not this one. */
      latest_job_id: string.optional(),
    })
    .optional(),
  refused_hosts: z.array(string).optional(),
  allow_command: string.optional(),
  /** In place of the command, where the owner's page can allow them. */
  allow_url: string.optional(),
};

export function draftView(bridge: Bridge, job: DraftJob): Fields<typeof draftFields> {
  const fate = fateOf(bridge, job);
  const hosts = job.report.refusedHosts?.slice(0, SHOWN_HOSTS) ?? [];
  return {
    ...(fate && { draft: fateView(job, fate) }),
    ...(hosts.length > 0 && { refused_hosts: hosts, ...howToAllow(bridge, job, hosts) }),
  };
}

/** What became of the draft, and what can happen to it next. Undefined for a job that only reads. */
export function draftAdvice(bridge: Bridge, job: DraftJob): string | undefined {
  const fate = fateOf(bridge, job);
  if (!fate?.waits || !fate.latest) return fate?.message;
  return `${fate.message} No tool applies it: ask the owner to ${howToApply(bridge, fate.latest)}.`;
}

function howToAllow({ config, home }: Bridge, job: DraftJob, hosts: string[]): Fields<typeof draftFields> {
  const link = decisionLink(config.ui, job.id);
  if (link) return { allow_url: link };
  return { allow_command: ownerCommand(home, 'workspace', 'allow', job.workspace, ...hosts) };
}

function howToApply({ config, home }: Bridge, jobId: string): string {
  const link = jobLink(config.ui, jobId);
  if (decisionLink(config.ui, jobId)) return `open ${link} and decide there`;
  const run = `run \`${ownerCommand(home, 'jobs', 'apply', jobId)}\``;
  return link ? `read it at ${link} and then ${run}` : run;
}

function fateView(job: DraftJob, { state, reason, branch, commit, latest }: Fate): Fields<typeof draftFields>['draft'] {
  const elsewhere = job.finished !== null && latest !== null && latest !== job.id;
  return {
    state,
    ...(reason && { reason }),
    ...(branch && { branch }),
    ...(commit && { commit }),
    ...(elsewhere && { latest_job_id: latest }),
  };
}
