import { readRun } from '../core/agents/hermes/runs.js';
import { BridgeError } from '../core/base/errors.js';
import type { Decision } from '../core/jobs/approvals.js';
import { pidOf } from '../core/os/identity.js';
import { findByPrefix, findRunId, shortId } from '../owner/jobs/ids.js';
import { confirmDecision, formatState, NOT_SENT } from './approval.js';
import { BridgeCommand } from './command.js';
import { JOB_ARGS, RUN_ARGS } from './job-args.js';

export abstract class HermesDecision extends BridgeCommand {
  static override args = RUN_ARGS;

  protected abstract readonly decision: Decision;

  async run(): Promise<object> {
    const { bridge, args } = await this.open(HermesDecision);
    const runId = findRunId(bridge, args.run);
    if (!(await confirmDecision(bridge, await readRun(bridge, runId), this.decision))) {
      this.show(NOT_SENT);
      return { sent: false };
    }
    const approved = this.decision === 'approved';
    this.show(approved ? 'Approved, for this one command.' : 'Denied. The run goes on without that command.');
    return {
      sent: true,
      object: 'hermes.run.approval_response',
      run_id: runId,
      choice: approved ? 'once' : 'deny',
      resolved: 1,
    };
  }
}

export abstract class CodexDecision extends BridgeCommand {
  static override args = JOB_ARGS;

  protected abstract readonly decision: Decision;

  async run(): Promise<object> {
    const { bridge, args } = await this.open(CodexDecision);
    const asking = findByPrefix(bridge, args.id);
    if (asking.agent !== 'codex') {
      throw new BridgeError(
        'not_found',
        `${shortId(asking.id)} is no Codex job.`,
        'Answer it with `bridge approvals`.',
      );
    }
    const job = await confirmDecision(bridge, asking, this.decision);
    if (!job) {
      this.show(NOT_SENT);
      return { sent: false };
    }
    if (job.outcome?.neverRan) throw new BridgeError('unavailable', String(job.outcome.cause), 'Nothing ran.');
    this.show(
      this.decision === 'approved' ? `Approved. The job is ${formatState(job)}.` : 'Denied. The job will not run.',
    );
    const pids = job.supervisor && job.child && { pid: pidOf(job.supervisor), child_pid: pidOf(job.child) };
    return { job_id: job.id, status: job.state, ...pids };
  }
}
