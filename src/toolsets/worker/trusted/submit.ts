import { resolve } from 'node:path';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { fullInboxAdvice } from '../../../core/base/config/owner-link.js';
import { BridgeError } from '../../../core/base/errors.js';
import { expandTilde } from '../../../core/base/home.js';
import { sha256 } from '../../../core/base/text/sha256.js';
import { admitApproved, countInSlot } from '../../../core/jobs/admission.js';
import { mintId } from '../../../core/jobs/job.js';
import type { Intake, Plan } from '../../../core/jobs/submit.js';
import { grantedPaths, listGrants, permitWorkspace } from '../../../core/workspace/grants.js';
import type { TrustedJob } from '../job.js';
import { checkInstructions, oldFingerprints, type Request } from '../request.js';
import { scopeOf, workerSpec } from '../settings.js';
import { chooseToolsets, type ToolsetChoice } from './toolsets.js';

type TrustedRequest = Request & ToolsetChoice & { authorization: string; directory: string; timeoutSeconds: number };

const AUTHORIZATION = 'explicit_user_authorized';
const MAX_INSTRUCTION_CHARS = 16_000;
const MAX_LIVE_TASKS = 20;
const AGENT = 'worker_trusted';

export const trustedIntake: Intake<TrustedRequest, TrustedJob> = { agent: AGENT, plan, oldFingerprints };

function plan(bridge: Bridge, request: TrustedRequest): Plan<TrustedJob> {
  const { instructions, maxSteps, allowNetwork, timeoutSeconds } = request;
  checkInstructions(instructions, MAX_INSTRUCTION_CHARS);
  const workspace = permit(bridge, request.directory);
  if (request.authorization !== AUTHORIZATION) {
    const action = `Ask the user whether a local model may use their terminal. If so, pass "${AUTHORIZATION}".`;
    throw new BridgeError('policy_denied', 'The authorization is missing.', action);
  }
  const toolsets = chooseToolsets(request);
  const common = workerSpec(bridge, maxSteps);
  const { require_approval, approval_ttl_seconds } = bridge.config.worker.trusted_full;
  return {
    id: mintId('trusted_', 32),
    prompt: instructions,
    workspace,
    slot: AGENT,
    maxRuntimeSeconds: timeoutSeconds,
    spec: { ...common, toolsets, allowNetwork, recordChanges: common.scope.protection },
    approvalTtlSeconds: require_approval ? approval_ttl_seconds : undefined,
    checkRoom: () => checkRoom(bridge),
    auditDetails: {
      working_directory: workspace,
      toolsets: toolsets.join(),
      allow_network: allowNetwork,
      max_steps: String(maxSteps),
      timeout_seconds: String(timeoutSeconds),
      instructions_sha256: sha256(instructions),
    },
  };
}

/** Checks again on approval: the settings may have changed, or the folder may have been swapped for a link. */
export function approveTrusted(bridge: Bridge, job: TrustedJob, approvalId: number): void {
  if (permit(bridge, String(job.workspace)) !== job.workspace) {
    const message = 'The working directory is no longer the one that was asked for.';
    throw new BridgeError('policy_denied', message, 'Deny this task, and have it sent again.');
  }
  const scope = scopeOf(bridge, job.spec.scope.protection);
  const spec = { ...job.spec, scope, recordChanges: scope.protection };
  admitApproved(bridge, { ...job, spec }, approvalId);
}

/** Returns the real path of the directory. A relative one starts in the first working root. */
function permit(bridge: Bridge, directory: string): string {
  const roots = grantedPaths(bridge, 'trusted');
  if (!bridge.config.worker.trusted_full.enabled || !roots[0]) {
    const action = 'The owner can set worker.trusted_full.enabled and worker.trusted_full.working_roots.';
    throw new BridgeError('not_configured', 'Tasks with a terminal are switched off.', action);
  }
  return permitWorkspace(bridge, listGrants(bridge, 'trusted'), {
    asked: resolve(roots[0], expandTilde(directory)),
    mode: 'workspace-write',
    outside: 'working_directory is not an existing folder in the working roots.',
    action: `Use one in ${roots.join(' or ')}.`,
  }).workspace;
}

function checkRoom(bridge: Bridge): void {
  if (countInSlot(bridge, AGENT, ['awaiting_approval', 'queued', 'running']) < MAX_LIVE_TASKS) return;
  const message = `${MAX_LIVE_TASKS} trusted tasks are waiting or running already.`;
  throw new BridgeError('busy', message, fullInboxAdvice(bridge.config.ui));
}
