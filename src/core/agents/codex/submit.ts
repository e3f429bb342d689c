import type { Bridge } from '../../base/bridge/bridge.js';
import { BridgeError } from '../../base/errors.js';
import { sha256 } from '../../base/text/sha256.js';
import {
  type Admitted,
  admit,
  admitApproved,
  checkSessionIdle,
  countInSlot,
  findReplay,
} from '../../jobs/admission.js';
import { checkRequestId } from '../../jobs/input.js';
import { isLive, mintId } from '../../jobs/job.js';
import { readText } from '../../jobs/texts.js';
import { findProgram } from '../../os/find.js';
import { protectionOf } from '../../workspace/owner-protection.js';
import { type CodexJob, NO_GRANTS } from './job.js';
import { locateCodexHome } from './owner-settings.js';
import { type CodexPolicy, grantsOf, permit, protectedFromCodex, requireCodexPolicies, stillGrants } from './policy.js';
import { readCodexJob } from './result.js';

export type CodexSubmission = {
  caller: string;
  prompt: string;
  workspace: string | null;
  mode: string;
  model: string | null;
  effort: string | null;
  requestId: string | null;
  resumeJobId: string | null;
  contextId: string | null;
};

export function submitCodex(bridge: Bridge, submission: CodexSubmission): Admitted<CodexJob> {
  const { caller, prompt, requestId, contextId } = submission;
  if (requestId !== null) checkRequestId(requestId);
  // A retry is answered first, so that it gets its job even if the policy has changed since.
  const fingerprint = fingerprintOf(submission);
  const replay = findReplay<CodexJob>(bridge, 'codex', requestId, [fingerprint]);
  if (replay) return { job: replay, replayed: true };

  requireCodexPolicies(bridge);
  const earlier = submission.resumeJobId === null ? undefined : resumable(bridge, submission.resumeJobId);
  const askedWorkspace = submission.workspace ?? earlier?.spec.askedWorkspace;
  if (askedWorkspace === undefined) {
    throw new BridgeError(
      'invalid_argument',
      'workspace is missing.',
      'Pass one of the folders that codex_health lists.',
    );
  }
  // Codex does not remember a thread's model.
  const model = submission.model ?? earlier?.spec.model ?? null;
  const effort = submission.effort ?? earlier?.spec.effort ?? null;
  const { policy, workspace, mode } = permit(bridge, { ...submission, workspace: askedWorkspace, model, effort });
  if (earlier && earlier.workspace !== workspace) {
    throw new BridgeError('conflict', 'A conversation stays in the workspace where it began.', 'Leave workspace out.');
  }

  const { codex } = bridge.config;
  const sessionId = earlier?.sessionId ?? null;
  const codexHome = earlier?.spec.codexHome ?? locateCodexHome();
  const grants = grantsOf(policy, mode);
  const writes = mode === 'workspace-write';
  return admit<CodexJob>(bridge, {
    id: mintId('codex_', 32),
    agent: 'codex',
    caller,
    prompt,
    requestId,
    fingerprint,
    contextId,
    workspace,
    slot: slotOf(policy),
    sessionId,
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
      ...(writes && { recordChanges: protectionOf(bridge) }),
    },
    approvalTtlSeconds: writes ? codex.approval_ttl_seconds : undefined,
    checkRoom: () => (writes ? checkInboxRoom(bridge, policy) : checkRoom(bridge, policy, sessionId)),
    auditDetails: {
      workspace,
      policy_root: policy.path,
      mode,
      model,
      reasoning_effort: effort,
      network: grants.network,
    },
  });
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
  const spec = { ...job.spec, protectedPaths, recordChanges: protectionOf(bridge) };
  const limited = { ...job, spec, maxRuntimeSeconds: policy.max_runtime_seconds };
  admitApproved(bridge, limited, approvalId, { room: { limit: policy.max_concurrency } });
}

export function findCodex(bridge: Bridge): string {
  const binary = findProgram(bridge.home, bridge.config.codex.binary);
  if (binary) return binary;
  const action = 'Install it with `npm install -g @openai/codex`, or set codex.binary.';
  throw new BridgeError('unavailable', `The Codex program (${bridge.config.codex.binary}) was not found.`, action);
}

function resumable(bridge: Bridge, id: string): CodexJob {
  const job = readCodexJob(bridge, id);
  if (isLive(job))
    throw new BridgeError('busy', 'The job to resume has not ended.', 'Wait for it, then send this again.');
  if (job.sessionId) return job;
  throw new BridgeError('conflict', 'The job to resume never began a conversation.', 'Leave resume_job_id out.');
}

function checkRoom(bridge: Bridge, policy: CodexPolicy, sessionId: string | null): void {
  if (sessionId) checkSessionIdle(bridge, 'codex', sessionId);
  if (countInSlot(bridge, slotOf(policy), ['queued', 'running']) < policy.max_concurrency) return;
  const message = `${policy.path} is at its concurrency limit of ${policy.max_concurrency}.`;
  throw new BridgeError('busy', message, 'Wait for a running job to end, then try again.');
}

function checkInboxRoom(bridge: Bridge, policy: CodexPolicy): void {
  const limit = bridge.config.codex.max_pending_approvals;
  if (countInSlot(bridge, slotOf(policy), ['awaiting_approval']) < limit) return;
  const message = `${limit} jobs in ${policy.path} are waiting for approval already.`;
  throw new BridgeError('busy', message, 'Ask the owner to run `bridge approvals`, or cancel some.');
}

function slotOf(policy: CodexPolicy): string {
  return `codex:${policy.path}`;
}

function fingerprintOf({ prompt, workspace, mode, model, effort, resumeJobId }: CodexSubmission): string {
  return sha256(JSON.stringify([prompt, workspace, mode, model, effort, resumeJobId]));
}
