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
import { protectionOf } from '../../workspace/owner-protection.js';
import { resolveWorkspace } from '../../workspace/workspace.js';
import { copySession } from './copy-session.js';
import { OPENCODE_SLOT, type OpenCodeJob, type OpenCodeSpec } from './job.js';
import { latestTurn } from './lookup.js';
import { type OpenCodeRequest, permit } from './policy.js';
import { jobDatabase, type Program, probeOpenCode } from './program.js';

export type OpenCodeSubmission = {
  caller: string;
  prompt: string;
  workspace: string;
  requestId: string;
  sessionId: string | null;
  model: string | null;
};

const MAX_PENDING_APPROVALS = 20;

export async function submitOpenCode(bridge: Bridge, submission: OpenCodeSubmission): Promise<Admitted<OpenCodeJob>> {
  const { caller, prompt, requestId, sessionId: resumed } = submission;
  const { execution } = bridge.config.opencode;
  checkRequestId(requestId);
  const earlier = resumed === null ? undefined : latestTurn(bridge, resumed);
  const workspace = resolveWorkspace(submission.workspace) ?? submission.workspace;
  const model = submission.model ?? earlier?.spec.model ?? execution.allowed_models[0] ?? '';
  const request = { prompt, workspace, model };

  // A retry is answered first, so that it gets its job even while that job makes OpenCode busy.
  const fingerprint = fingerprintOf(request, resumed);
  const replay = findReplay<OpenCodeJob>(bridge, 'opencode', requestId, [fingerprint]);
  if (replay) return { job: replay, replayed: true };

  permit(bridge, request);
  const program = await probeOpenCode(bridge);
  const sessionId = resumed ?? mintId('ses_', 32);
  const session = earlier
    ? await continueSession(bridge, earlier, request, program)
    : beginSession(bridge, sessionId, program);
  return admit<OpenCodeJob>(bridge, {
    id: mintId('oct_', 24),
    agent: 'opencode',
    caller,
    prompt,
    requestId,
    fingerprint,
    workspace,
    slot: OPENCODE_SLOT,
    sessionId,
    maxRuntimeSeconds: execution.max_runtime_seconds,
    spec: {
      binary: program.binary,
      major: program.major,
      model,
      ...session,
      ...ownerChoices(bridge),
    },
    approvalTtlSeconds: execution.require_approval ? execution.approval_ttl_seconds : undefined,
    checkRoom() {
      if (resumed !== null) checkResumable(latestTurn(bridge, resumed), request);
      if (execution.require_approval) checkInboxRoom(bridge);
      else checkIdle(bridge);
    },
    auditDetails: { workspace, model, session_resumed: resumed !== null },
  });
}

/** The policy may have changed while the job waited, and so may its session. */
export function approveOpenCode(bridge: Bridge, job: OpenCodeJob, approvalId: number): void {
  const request = {
    prompt: readText(bridge, job.id, 'prompt'),
    workspace: String(job.workspace),
    model: job.spec.model,
  };
  permit(bridge, request);
  const spec = { ...job.spec, ...ownerChoices(bridge) };
  const limited = { ...job, spec, maxRuntimeSeconds: bridge.config.opencode.execution.max_runtime_seconds };
  admitApproved(bridge, limited, approvalId, {
    room: { limit: 1, unknownBlocks: true },
    check() {
      checkNoneUnknown(bridge);
      if (!spec.resumesJob) return;
      // A turn can follow only one that has completed, which cannot be known of one that is still to come.
      checkSessionIdle(bridge, 'opencode', String(job.sessionId));
      checkResumable(latestTurn(bridge, String(job.sessionId)), request);
    },
  });
}

/** As hermes-mcp-bridge computed it, so that its request ids still replay. Python's JSON escapes all but ASCII. */
export function fingerprintOf({ prompt, workspace, model }: OpenCodeRequest, sessionId: string | null): string {
  const json = JSON.stringify([prompt, workspace, model, sessionId]);
  const ascii = json.replace(/[\u007f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return sha256(ascii);
}

type Session = Pick<OpenCodeSpec, 'resumesJob' | 'nativeSession' | 'database'>;

function beginSession({ home }: Bridge, sessionId: string, { major }: Program): Session {
  if (major === 1) return { resumesJob: null, nativeSession: null, database: null };
  return { resumesJob: null, nativeSession: sessionId, database: jobDatabase(home) };
}

/** Version 2 would take a session that it does not know for a new one, and say nothing. */
async function continueSession(
  { home }: Bridge,
  earlier: OpenCodeJob,
  request: OpenCodeRequest,
  program: Program,
): Promise<Session> {
  const { id, spec, report, sessionId } = earlier;
  const { major } = program;
  if (spec.major !== major) throw cannotResume(`It began under OpenCode ${spec.major}, and this is OpenCode ${major}.`);
  const nativeSession = report.nativeSession ?? String(sessionId);
  if (major === 1 || spec.database) return { resumesJob: id, nativeSession, database: spec.database };
  checkResumable(earlier, request);
  await copySession(home, program, nativeSession, request.workspace);
  return { resumesJob: id, nativeSession, database: jobDatabase(home) };
}

function ownerChoices(bridge: Bridge): Pick<OpenCodeSpec, 'maxOutputBytes' | 'ignoreProjectConfig' | 'recordChanges'> {
  const { max_output_bytes, ignore_project_config } = bridge.config.opencode.execution;
  return {
    maxOutputBytes: max_output_bytes,
    ignoreProjectConfig: ignore_project_config,
    recordChanges: protectionOf(bridge),
  };
}

function checkResumable(earlier: OpenCodeJob, { workspace, model }: OpenCodeRequest): void {
  if (isLive(earlier)) {
    throw new BridgeError(
      'busy',
      `Its latest job (${earlier.id}) has not ended.`,
      'Wait for it, then send this again.',
    );
  }
  if (earlier.state !== 'completed') throw cannotResume('Its latest job did not complete.');
  if (earlier.workspace !== workspace) throw cannotResume(`It belongs to the workspace ${earlier.workspace}.`);
  if (earlier.spec.model !== model) throw cannotResume(`It uses the model ${earlier.spec.model}.`);
}

function cannotResume(why: string): BridgeError {
  const action = 'Leave session_id out to begin a new one.';
  return new BridgeError('conflict', `That session cannot be resumed. ${why}`, action);
}

function checkIdle(bridge: Bridge): void {
  if (countInSlot(bridge, OPENCODE_SLOT, ['queued', 'running']) > 0) {
    throw new BridgeError('busy', 'OpenCode runs one job at a time.', 'Wait for the running job, then try again.');
  }
  checkNoneUnknown(bridge);
}

function checkNoneUnknown(bridge: Bridge): void {
  if (countInSlot(bridge, OPENCODE_SLOT, ['unknown']) > 0) {
    const action = 'Ask the owner to find it with `bridge jobs list`, and settle it with `bridge jobs resolve ID`.';
    throw new BridgeError('busy', 'The outcome of an earlier OpenCode job is unknown.', action);
  }
}

function checkInboxRoom(bridge: Bridge): void {
  if (countInSlot(bridge, OPENCODE_SLOT, ['awaiting_approval']) < MAX_PENDING_APPROVALS) return;
  const message = `${MAX_PENDING_APPROVALS} OpenCode jobs are waiting for approval already.`;
  throw new BridgeError('busy', message, 'Ask the owner to run `bridge approvals`, or cancel some.');
}
