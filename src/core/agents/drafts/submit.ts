import type { Bridge } from '../../base/bridge/bridge.js';
import { BridgeError } from '../../base/errors.js';
import { checkEnded, countInSlot } from '../../jobs/admission.js';
import { checkDraftOpen } from '../../jobs/fate.js';
import { mintId } from '../../jobs/job.js';
import { findJob, newestJobs } from '../../jobs/queries.js';
import type { Intake, Plan, Submission } from '../../jobs/submit.js';
import { protectionOf } from '../../workspace/owner-protection.js';
import { plannerOf } from './agents.js';
import { parseAttachments, type SentAttachment, storeAttachments } from './attachments.js';
import { sandboxFolder } from './files.js';
import { DRAFT, DRAFT_ID_PREFIX, type DraftJob, type DraftMode } from './job.js';
import { checkProtectionFits, type DraftRequest, permitByCodexPolicy, permitDraft } from './policy.js';
import { capsOf, extrasOf } from './settings.js';
import { requireSandbox } from './support.js';
import { checkView } from './view.js';

/** In a follow-up, what is null stays as it was in the job before. */
export type DraftSubmission = Submission & {
  prompt: string;
  /** Null is the first agent that the owner chose. */
  agent: string | null;
  /** A name or an absolute path. Null will do where the owner has only one workspace. */
  workspace: string | null;
  /** Null is `draft`. */
  mode: DraftMode | null;
  title: string | null;
  model: string | null;
  effort: string | null;
  /** The id of any job of the draft to continue. */
  followUp: string | null;
  attachments?: SentAttachment[] | null;
  contextId?: string | null;
  /** For Codex's own tools: Codex's policy decides, and the owner need not have chosen an agent. */
  codexPolicy?: true;
};

/** Pass it to `submitJob`. */
export const draftIntake: Intake<DraftSubmission, DraftJob> = { agent: DRAFT, plan };

/** A remote client finds only its own. */
function readDraftJob(bridge: Bridge, id: string): DraftJob {
  const job = findJob<DraftJob>(bridge, DRAFT, 'id', id);
  if (job) return job;
  throw new BridgeError('not_found', 'There is no sandboxed job with that id.', 'Pass the id that its start returned.');
}

async function plan(bridge: Bridge, submission: DraftSubmission): Promise<Plan<DraftJob>> {
  const earlier = submission.followUp === null ? [] : jobsToFollow(bridge, submission.followUp);
  const [last] = earlier;
  const request = fillIn(submission, last);
  const permit = (submission.codexPolicy ? permitByCodexPolicy : permitDraft)(bridge, request);
  const { agent, workspace, askedWorkspace, maxRuntimeSeconds } = permit;
  const { mode, title, model, effort } = request;
  if (last) checkSameDraft(last, { agent, workspace, mode });
  const turn = earlier.length + 1;
  const attachments = parseAttachments(submission.attachments ?? [], turn);

  const { config } = bridge;
  const protection = protectionOf(bridge, last?.spec.protection);
  const extras = extrasOf(bridge, workspace);
  checkProtectionFits(bridge, workspace, protection);
  checkView(workspace, extras.paths, protection);

  const planner = await plannerOf(agent, bridge);
  const program = planner.locate(bridge);
  const id = mintId(DRAFT_ID_PREFIX, 32);
  const [support, agentPlan] = await Promise.all([
    requireSandbox(bridge, id),
    planner.plan(program, { model: model ?? undefined, effort: effort ?? undefined }, bridge),
  ]);
  const draft = last?.sessionId ?? id;
  return {
    id,
    prompt: submission.prompt,
    contextId: submission.contextId ?? null,
    workspace,
    slot: DRAFT,
    sessionId: draft,
    maxRuntimeSeconds,
    spec: {
      ...{
        agent,
        mode,
        title,
        askedWorkspace,
        support,
        asked: { model, effort },
        plan: agentPlan,
        follows: last?.id ?? null,
      },
      // A job that failed early may not have got as far as the conversation.
      session: earlier.find(({ report }) => report.session)?.report.session ?? null,
      freshCopy: !earlier.some(({ spec, started }) => spec.mode === 'draft' && started !== null),
      attachments: attachments.map(({ path }) => path),
      protection,
      sandboxFolder: sandboxFolder(bridge.home, draft),
      allowedHosts: extras.hosts,
      sharedPaths: [...new Set([...extras.paths, ...(agentPlan.sharedPaths ?? [])])],
      sharedVariables: extras.variables,
      caps: capsOf(config),
      maxParallel: config.jobs.max_parallel,
      maxOutputBytes: config.jobs.max_output_bytes,
    },
    checkRoom() {
      if (last) checkStillLast(bridge, last);
      checkRoom(bridge);
    },
    storeFiles: () => storeAttachments(sandboxFolder(bridge.home, draft), turn, attachments),
    auditDetails: { agent, workspace, mode, draft, model: agentPlan.model, reasoning_effort: agentPlan.effort },
  };
}

function fillIn(submission: DraftSubmission, last: DraftJob | undefined): DraftRequest {
  return {
    prompt: submission.prompt,
    agent: submission.agent ?? last?.spec.agent ?? null,
    workspace: submission.workspace ?? last?.workspace ?? null,
    mode: submission.mode ?? last?.spec.mode ?? 'draft',
    title: submission.title ?? last?.spec.title ?? null,
    model: submission.model ?? last?.spec.asked.model ?? null,
    effort: submission.effort ?? last?.spec.asked.effort ?? null,
  };
}

/** The jobs of the draft, newest first. */
function jobsToFollow(bridge: Bridge, id: string): DraftJob[] {
  const { sessionId } = readDraftJob(bridge, id);
  const jobs = newestJobs<DraftJob>(bridge, { agent: DRAFT, sessionId });
  jobs.forEach(checkEnded);
  checkDraftOpen(bridge, sessionId);
  return jobs;
}

/** Planning takes a while. Meanwhile the owner may have closed the draft, or another follow-up may have come and gone. */
function checkStillLast(bridge: Bridge, last: DraftJob): void {
  if (jobsToFollow(bridge, last.id)[0]?.id === last.id) return;
  throw new BridgeError('busy', 'That draft has just had another follow-up.', 'Send this again.');
}

function checkSameDraft(last: DraftJob, next: { agent: string; workspace: string; mode: DraftMode }): void {
  if (next.agent !== last.spec.agent) {
    throw new BridgeError('conflict', `That conversation is with ${last.spec.agent}.`, 'Leave agent out.');
  }
  if (next.workspace !== last.workspace) {
    throw new BridgeError('conflict', 'A conversation stays in the workspace where it began.', 'Leave workspace out.');
  }
  if (next.mode === 'read' && last.spec.mode === 'draft') {
    const message = "A follow-up to a draft works in that draft's copy, so its changes cannot be thrown away.";
    throw new BridgeError('conflict', message, 'Leave mode out, and ask for no changes.');
  }
}

function checkRoom(bridge: Bridge): void {
  const { max_parallel, max_queued } = bridge.config.jobs;
  if (countInSlot(bridge, DRAFT) < max_parallel + max_queued) return;
  const message = `The queue is full: ${max_parallel} jobs may run, and ${max_queued} may wait.`;
  throw new BridgeError('busy', message, 'Wait for a job to end, then try again.');
}
