// Decides how an OpenCode job ended. The `reason` words are those that hermes-mcp-bridge used.
import { lastWords } from '../../jobs/cause.js';
import { type Ending, failedWith, stoppedBy } from '../../jobs/job.js';
import { type OpenCodeJob, PERMISSION_REASON } from './job.js';

const LOGIN_HINT =
  ' Jobs have stored logins of their own with OpenCode 2. The owner can run `bridge doctor`, which prints the command that adds a missing one.';

/** OpenCode prints no event at the end of a run, and exits 0 after a refused permission. */
export function judgeOpenCode(job: OpenCodeJob, exitCode: number | null): Ending {
  const { report, spec } = job;
  if (job.stop === 'cancel') return stoppedBy('cancel', job);
  if (isInWrongSession(job))
    return failedWith('session_mismatch', 'OpenCode worked in another session than the one named.');
  if (report.refusedTool || report.askedPermission) {
    const what = report.refusedTool ? `its ${report.refusedTool} tool` : 'a tool';
    const cause = `OpenCode's permission rules did not let it use ${what}, so the work may be incomplete. The owner sets those rules in opencode.json.`;
    return failedWith(PERMISSION_REASON, cause);
  }
  if (report.error) {
    const hint = report.error.aboutLogin && spec.database ? LOGIN_HINT : '';
    return failedWith('cli_error_event', `OpenCode failed: ${report.error.message}${hint}`);
  }
  if (exitCode === null && !report.turnEnded) {
    const cause = 'OpenCode ended while it had no supervisor, and left no record of how.';
    return { state: 'unknown', actor: 'controller', reason: 'worker_identity_lost', cause };
  }
  if (exitCode) {
    const how = exitCode < 0 ? `was killed by signal ${-exitCode}` : `exited with code ${exitCode}`;
    return failedWith('nonzero_exit', `OpenCode ${how}. ${lastWords(report.stderrTail)}`.trim());
  }
  if (!report.responded) return failedWith('no_response_evidence', 'OpenCode exited without an answer.');
  return { state: 'completed', actor: 'worker', reason: 'response_completed' };
}

export function isInWrongSession({ spec, report }: OpenCodeJob): boolean {
  return Boolean(spec.nativeSession && report.nativeSession && spec.nativeSession !== report.nativeSession);
}
