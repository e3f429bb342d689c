import type { Bridge } from '../../base/bridge/bridge.js';
import { BridgeError } from '../../base/errors.js';
import { sha256 } from '../../base/text/sha256.js';
import { admitApproved, checkEnded, checkInboxRoom, checkSessionIdle, countInSlot } from '../../jobs/admission.js';
import { mintId } from '../../jobs/job.js';
import type { Intake, Plan, Submission } from '../../jobs/submit.js';
import { readText } from '../../jobs/texts.js';
import { protectionOf } from '../../workspace/owner-protection.js';
import { resolveWorkspace } from '../../workspace/workspace.js';
import { copySession } from './copy-session.js';
import { OPENCODE_SLOT, type OpenCodeJob, type OpenCodeSpec } from './job.js';
import { latestTurn } from './lookup.js';
import { type OpenCodeRequest, permit } from './policy.js';
import { jobDatabase, type Program, probeOpenCode } from './program.js';

type OpenCodeSubmission = Submission & {
  prompt: string;
  workspace: string;
  sessionId: string | null;
  model: string | null;
};

const MAX_PENDING_APPROVALS = 20;

export const openCodeIntake: Intake<OpenCodeSubmission, OpenCodeJob> = {
  agent: 'opencode',
  plan,
  oldFingerprints({ config }, { prompt, workspace, model, sessionId }, job) {
    // An old job does not tell whether its model was asked for or was the default, so it is taken for the default.
    const fallback = job.inputFingerprint && !sessionId ? config.opencode.execution.allowed_models[0] : job.spec.model;
    const json = JSON.stringify([prompt, resolveWorkspace(workspace) ?? workspace, model ?? fallback, sessionId]);
    // hermes-mcp-bridge used Python's JSON, which escapes all but ASCII.
    return [
      sha256(json.replace(/[\u007f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)),
    ];
  },
};

async function plan(bridge: Bridge, submission: OpenCodeSubmission): Promise<Plan<OpenCodeJob>> {
  const { prompt, sessionId: resumed } = submission;
  const { execution } = bridge.config.opencode;
  const earlier = resumed === null ? undefined : latestTurn(bridge, resumed);
  const workspace = resolveWorkspace(submission.workspace) ?? submission.workspace;
  const model = submission.model ?? earlier?.spec.model ?? execution.allowed_models[0] ?? '';
  const request = { prompt, workspace, model };
  permit(bridge, request);
  const program = await probeOpenCode(bridge);
  const sessionId = resumed ?? mintId('ses_', 32);
  const session = earlier
    ? await continueSession(bridge, earlier, request, program)
    : beginSession(bridge, sessionId, program);
  return {
    id: mintId('oct_', 24),
    prompt,
    workspace,
    slot: OPENCODE_SLOT,
    sessionId,
    maxRuntimeSeconds: execution.max_runtime_seconds,
    spec: { binary: program.binary, major: program.major, model, ...session, ...ownerChoices(bridge) },
    approvalTtlSeconds: execution.require_approval ? execution.approval_ttl_seconds : undefined,
    checkRoom() {
      if (resumed !== null) checkResumable(latestTurn(bridge, resumed), request);
      if (execution.require_approval) checkInboxRoom(bridge, OPENCODE_SLOT, MAX_PENDING_APPROVALS, 'OpenCode jobs');
      else checkIdle(bridge);
    },
    auditDetails: { workspace, model, session_resumed: resumed !== null },
  };
}

/** The policy may have changed while the job waited, and so may its session. */
export function approveOpenCode(bridge: Bridge, job: OpenCodeJob, approvalId: number): void {
  const request = {
    prompt: readText(bridge, job.id, 'prompt'),
    workspace: String(job.workspace),
    model: job.spec.model,
  };
  permit(bridge, request);
  const spec = { ...job.spec, ...ownerChoices(bridge), recordChanges: protectionOf(bridge, job.spec.recordChanges) };
  const limited = { ...job, spec, maxRuntimeSeconds: bridge.config.opencode.execution.max_runtime_seconds };
  admitApproved(bridge, limited, approvalId, {
    room: { limit: 1, unknownBlocks: true },
    check() {
      checkNoneUnknown(bridge);
      if (!spec.resumesJob) return;
      // A follow-up needs the turn before it to have completed, so it cannot queue behind that turn.
      checkSessionIdle(bridge, 'opencode', String(job.sessionId));
      checkResumable(latestTurn(bridge, String(job.sessionId)), request);
    },
  });
}

type Session = Pick<OpenCodeSpec, 'resumesJob' | 'nativeSession' | 'database'>;

function beginSession({ home }: Bridge, sessionId: string, { major }: Program): Session {
  if (major === 1) return { resumesJob: null, nativeSession: null, database: null };
  return { resumesJob: null, nativeSession: sessionId, database: jobDatabase(home) };
}

/** An imported session is first copied to the jobs' database. Otherwise OpenCode 2 would silently begin a new one. */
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
  checkEnded(earlier);
  if (earlier.state !== 'completed') throw cannotResume('Its latest job did not complete.');
  if (earlier.workspace !== workspace) throw cannotResume(`It belongs to the workspace ${earlier.workspace}.`);
  if (earlier.spec.model !== model) throw cannotResume(`It uses the model ${earlier.spec.model}.`);
}

function cannotResume(why: string): BridgeError {
  const action = 'Leave session_id out to begin a new one.';
  return new BridgeError('conflict', `That session cannot be resumed. ${why}`, action);
}

function checkIdle(bridge: Bridge): void {
  if (countInSlot(bridge, OPENCODE_SLOT) > 0) {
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
