import type { ChildSpec } from '../../jobs/child/agent.js';
import type { Job } from '../../jobs/job.js';
import type { SandboxedSpec } from '../../jobs/launch.js';
import type { Spending } from '../../jobs/relay/relay.js';
import type { Caps, Support } from '../../os/sandbox/sandbox.js';
import type { Protection } from '../../workspace/protection.js';
import type { DraftAgentReport, DraftPlan } from '../draft-agent.js';

/** The `agent` column of every sandboxed job. An older bridge knows no such agent, so it cannot run one in place. */
export const DRAFT = 'draft';

export const DRAFT_ID_PREFIX = 'job_';

/** The copy of a `read` job is thrown away when it ends. A `read` job may be followed by a `draft`, but not the reverse. */
export const DRAFT_MODES = ['read', 'draft'] as const;
export type DraftMode = (typeof DRAFT_MODES)[number];

export type DraftSpec = ChildSpec &
  SandboxedSpec & {
    /** The registered name of the agent that does the work. */
    agent: string;
    mode: DraftMode;
    title: string | null;
    /** What the caller chose, which a follow-up keeps. `plan` has the model and effort that are used. */
    asked: { model: string | null; effort: string | null };
    plan: DraftPlan;
    /** The job before this one in its draft. */
    follows: string | null;
    /** No job before it has left a copy. */
    freshCopy: boolean;
    /** The agent's own id for the conversation to continue. */
    session: string | null;
    /** The workspace as the caller spelt it, which is what a context remembers. */
    askedWorkspace: string;
    /** The files that came with this job's prompt, by their paths in the draft's folder of attachments. */
    attachments?: string[];
    protection: Protection;
    /** As they were at submission. The proxy asks the config again. */
    allowedHosts: string[];
    sharedPaths: string[];
    /** `NAME=value`, or a `NAME` whose value the supervisor has. */
    sharedVariables: string[];
    caps: Caps;
    support: Support;
    maxParallel: number;
  };

export type DraftReport = DraftAgentReport & {
  /** For each host that the proxy refused, the pattern that would allow it. */
  refusedHosts: string[];
  spent: Spending;
  /** Why the bridge stopped the job: it passed its cap on disk, or its budget at the relay. */
  overrun: { reason: string; cause: string };
};

/**
 * Its `sessionId` is the id of its draft, which is that of the draft's first job. Once a job of mode `draft` has ended,
 * `changesOf` and its `diff` text give the sum of what the draft's jobs have changed so far.
 */
export type DraftJob = Job<DraftSpec, DraftReport> & { workspace: string; sessionId: string };

export function isDraftJob(job: Job): job is DraftJob {
  return job.agent === DRAFT;
}

/** The name of the agent that does a job's work, which is what owners and clients are shown. */
export function agentNameOf(job: Job): string {
  return isDraftJob(job) ? job.spec.agent : job.agent;
}
