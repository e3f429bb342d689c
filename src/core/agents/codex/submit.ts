import type { Bridge } from '../../base/bridge/bridge.js';
import { BridgeError } from '../../base/errors.js';
import { sha256 } from '../../base/text/sha256.js';
import { admitApproved, checkEnded, checkInboxRoom, countInSlot } from '../../jobs/admission.js';
import { readOpenContext } from '../../jobs/contexts.js';
import { mintId } from '../../jobs/job.js';
import type { Intake, Plan, Submission } from '../../jobs/submit.js';
import { readText } from '../../jobs/texts.js';
import { requireProgram } from '../../os/find.js';
import { protectionOf } from '../../workspace/owner-protection.js';
import { innerFolders } from './inner-folders.js';
import { type CodexJob, NO_GRANTS } from './job.js';
import { locateCodexHome } from './owner-settings.js';
import {
  type CodexPolicy,
  type CodexRequest,
  grantsOf,
  permit,
  protectedFromCodex,
  requireCodexPolicies,
  stillGrants,
} from './policy.js';
import { readCodexJob } from './result.js';

export type CodexSubmission = Submission &
  Omit<CodexRequest, 'workspace'> & {
    workspace: string | null;
    resumeJobId: string | null;
    contextId: string | null;
  };

export const codexIntake: Intake<CodexSubmission, CodexJob> = {
  agent: 'codex',
  plan,
  oldFingerprints(bridge, submission, job) {
    const { prompt, workspace, mode, model, effort, resumeJobId, contextId } = submission;
    // Version 0.1.0 put in the context's workspace, which was still null if this job was the context's first.
    const fromContext = workspace === null && contextId !== null && job.contextId === contextId;
    const workspaces = fromContext ? [job.spec.askedWorkspace, null] : [chooseWorkspace(bridge, submission)];
    return workspaces.map((path) => sha256(JSON.stringify([prompt, path, mode, model, effort, resumeJobId])));
  },
};

function plan(bridge: Bridge, submission: CodexSubmission): Plan<CodexJob> {
  const named = chooseWorkspace(bridge, submission);
  requireCodexPolicies(bridge);
  const earlier = submission.resumeJobId === null ? undefined : resumable(bridge, submission.resumeJobId);
  const askedWorkspace = named ?? earlier?.spec.askedWorkspace;
  if (askedWorkspace === undefined) {
    throw new BridgeError('invalid_argument', 'workspace is missing.', 'Pass a folder that codex_health lists.');
  }
  // Codex does not remember a thread's model.
  const model = submission.model ?? earlier?.spec.model ?? null;
  const effort = submission.effort ?? earlier?.spec.effort ?? null;
  const { policy, workspace, mode } = permit(bridge, { ...submission, workspace: askedWorkspace, model, effort });
  if (earlier && earlier.workspace !== workspace) {
    throw new BridgeError('conflict', 'A conversation stays in the workspace where it began.', 'Leave workspace out.');
  }

  const { codex } = bridge.config;
  const codexHome = earlier?.spec.codexHome ?? locateCodexHome();
  const grants = grantsOf(policy, mode);
  const slot = `codex:${policy.path}`;
  const writes = mode === 'workspace-write';
  return {
    id: mintId('codex_', 32),
    prompt: submission.prompt,
    contextId: submission.contextId,
    workspace,
    slot,
    sessionId: earlier?.sessionId ?? null,
    maxRuntimeSeconds: policy.max_runtime_seconds,
    spec: {
      binary: findCodex(bridge),
      codexHome,
      mode,
      model,
      effort,
      policyRoot: policy.path,
      protectedPaths: protectedFromCodex(bridge, [codexHome]),
      grants,
      askedWorkspace,
      resumesJob: earlier?.id ?? null,
      ...(!writes && earlier?.spec.mode === 'workspace-write' && { lostWriting: true }),
      maxOutputBytes: codex.max_output_bytes,
      ...(writes && { recordChanges: protectionOf(bridge), innerFolders: innerFolders(bridge, workspace) }),
    },
    approvalTtlSeconds: writes ? codex.approval_ttl_seconds : undefined,
    checkRoom: () =>
      writes
        ? checkInboxRoom(bridge, slot, codex.max_pending_approvals, `jobs in ${policy.path}`)
        : checkRoom(bridge, slot, policy),
    auditDetails: {
      workspace,
      policy_root: policy.path,
      mode,
      model,
      reasoning_effort: effort,
      network: grants.network,
    },
  };
}

/** The policy may have changed while the job waited, and the folder may have been swapped for a link. */
export function approveCodex(bridge: Bridge, job: CodexJob, approvalId: number): void {
  const { mode, model, effort, policyRoot, grants = NO_GRANTS } = job.spec;
  const prompt = readText(bridge, job.id, 'prompt');
  const { policy, workspace } = permit(bridge, { workspace: String(job.workspace), mode, prompt, model, effort });
  if (workspace !== job.workspace || policy.path !== policyRoot) {
    const message = 'The workspace, or the policy that covers it, is no longer the one that was asked for.';
    throw new BridgeError('policy_denied', message, 'Deny this job, and have it sent again.');
  }
  if (!stillGrants(policy, grants)) {
    const message = "The workspace's network or variables are no longer those that this job was given.";
    throw new BridgeError('policy_denied', message, 'Deny this job, and have it sent again.');
  }
  const protectedPaths = protectedFromCodex(bridge, [job.spec.codexHome, ...(job.spec.protectedPaths ?? [])]);
  const recordChanges = protectionOf(bridge, job.spec.recordChanges);
  const spec = { ...job.spec, protectedPaths, recordChanges, innerFolders: innerFolders(bridge, workspace) };
  const limited = { ...job, spec, maxRuntimeSeconds: policy.max_runtime_seconds };
  admitApproved(bridge, limited, approvalId, { room: { limit: policy.max_concurrency } });
}

export function findCodex(bridge: Bridge): string {
  const action = 'Install it with `npm install -g @openai/codex`, or set codex.binary.';
  return requireProgram(bridge.home, bridge.config.codex.binary, 'Codex', action);
}

function resumable(bridge: Bridge, id: string): CodexJob {
  const job = readCodexJob(bridge, id);
  checkEnded(job);
  if (job.sessionId) return job;
  throw new BridgeError('conflict', 'The job to resume never began a conversation.', 'Leave resume_job_id out.');
}

/** A context stays with the workspace of its first Codex job. */
export function chooseWorkspace(bridge: Bridge, { workspace, contextId }: CodexSubmission): string | null {
  const bound = contextId === null ? null : readOpenContext(bridge, contextId).codex_workspace;
  if (bound === null || workspace === null || workspace === bound) return bound ?? workspace;
  const action = 'Leave workspace out, or use a new context.';
  throw new BridgeError('conflict', 'That context is bound to another workspace.', action);
}

function checkRoom(bridge: Bridge, slot: string, policy: CodexPolicy): void {
  if (countInSlot(bridge, slot) < policy.max_concurrency) return;
  const message = `${policy.path} is at its concurrency limit of ${policy.max_concurrency}.`;
  throw new BridgeError('busy', message, 'Wait for a running job to end, then try again.');
}
