// Sends a call of codex_submit_task to the intake that its mode asks for.
import { type CodexSubmission, chooseWorkspace, codexIntake } from '../../core/agents/codex/submit.js';
import { DRAFT, type DraftJob, isDraftJob } from '../../core/agents/drafts/job.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { BridgeError } from '../../core/base/errors.js';
import { findRequest } from '../../core/jobs/queries.js';
import { findNamedJob } from '../../core/jobs/short-ids.js';
import { type Intake, reusedRequestId, type Submitted, submitJob } from '../../core/jobs/submit.js';
import { type CodexTask, isCodexDraft, readCodexTask } from './codex-jobs.js';

const codexDraftIntake: Intake<CodexSubmission, DraftJob> = {
  agent: DRAFT,
  async plan(bridge, submission) {
    const { resumeJobId, ...asked } = submission;
    const earlier = resumeJobId === null ? undefined : readCodexTask(bridge, resumeJobId);
    if (earlier && !isDraftJob(earlier)) {
      const message = 'That job ran in the folder itself, and its conversation cannot move to a draft.';
      throw new BridgeError(
        'conflict',
        message,
        'Leave resume_job_id out, and say in the prompt what Codex must know.',
      );
    }
    const { draftIntake } = await import('../../core/agents/drafts/submit.js');
    return draftIntake.plan(bridge, {
      ...asked,
      ...{ agent: 'codex', mode: 'draft', title: null, codexPolicy: true },
      workspace: chooseWorkspace(bridge, submission),
      followUp: earlier?.id ?? null,
    });
  },
};

export function submitCodexTask(bridge: Bridge, submission: CodexSubmission): Promise<Submitted<CodexTask>> {
  const { mode, requestId, resumeJobId } = submission;
  // Each intake knows only its own request ids, and a caller of this one tool expects one set of them.
  if (mode === 'draft') {
    if (requestId !== null && findRequest(bridge, 'codex', requestId)) throw reusedRequestId();
    return submitJob(bridge, codexDraftIntake, submission);
  }
  if (requestId !== null && isCodexDraft(findRequest(bridge, DRAFT, requestId))) throw reusedRequestId();
  if (resumeJobId !== null && isCodexDraft(findNamedJob(bridge, DRAFT, resumeJobId))) {
    throw new BridgeError(
      'conflict',
      'That job is a draft, and its conversation stays in its copy.',
      'Pass mode "draft".',
    );
  }
  return submitJob(bridge, codexIntake, submission);
}
