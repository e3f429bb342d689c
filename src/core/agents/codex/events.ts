import { dig, digNumber, digString, isObject, type JsonObject } from '../../base/text/json.js';
import { lastWords, plainCause } from '../../jobs/cause.js';
import type { Ending } from '../../jobs/job.js';
import { leftNoRecord } from '../endings.js';
import { type CodexJob, THREAD_ID, type Usage } from './job.js';

export function observeCodex(job: CodexJob, event: JsonObject): string | undefined {
  const { report } = job;
  switch (event.type) {
    case 'thread.started': {
      // Codex runs a fresh thread when asked to resume anything but a UUID.
      const thread = digString(event, 'thread_id');
      if (thread && THREAD_ID.test(thread)) job.sessionId = thread;
      return undefined;
    }
    case 'item.completed':
      return observeItem(job, event.item);
    // An `error` event does not end the job, since Codex also reports each retry as one.
    case 'error':
      report.lastError = plainCause(digString(event, 'message') ?? '');
      return undefined;
    case 'turn.failed':
      report.turn = 'failed';
      report.lastError = plainCause(digString(event, 'error', 'message') ?? '');
      return undefined;
    case 'turn.completed':
      report.turn = 'completed';
      report.threadUsage = toUsage(event.usage);
      return undefined;
    default:
      return undefined;
  }
}

export function judgeCodex({ report }: CodexJob, exitCode: number | null): Ending {
  const observed = { actor: exitCode === null ? 'worker_recovery' : 'worker', reason: 'process_exit_observed' };
  if (report.turn === 'completed' && !exitCode) return { state: 'completed', ...observed };
  if (exitCode === null && !report.turn) return leftNoRecord('Codex');
  if (exitCode !== null && exitCode < 0)
    return { state: 'failed', ...observed, cause: `Codex was killed by signal ${-exitCode}.` };
  const said = report.lastError || lastWords(report.stderrTail);
  const cause = said ? `Codex failed: ${said}` : `Codex exited with code ${exitCode} before it finished its turn.`;
  // An old Codex rejects the profile that hides the protected paths, before it begins a thread.
  const hint = !report.turn && /\bpermissions\b/.test(said) ? ' The owner should run `bridge doctor`.' : '';
  return { state: 'failed', ...observed, cause: cause + hint };
}

function observeItem({ report }: CodexJob, item: unknown): string | undefined {
  const type = dig(item, 'type');
  const failed = type === 'command_execution' && digNumber(item, 'exit_code') !== 0;
  if (failed && digString(item, 'aggregated_output')?.startsWith('bwrap:')) report.sandboxBroken = true;
  return type === 'agent_message' ? digString(item, 'text') : undefined;
}

function toUsage(usage: unknown): Usage {
  const counts = Object.entries(isObject(usage) ? usage : {});
  const valid = counts.filter(([key, count]) => /^[a-z_]{1,40}_tokens$/.test(key) && Number.isSafeInteger(count));
  return Object.fromEntries(valid.slice(0, 16)) as Usage;
}
