import { digString, type JsonObject } from '../../base/text/json.js';
import { lastWords, plainCause } from '../../jobs/cause.js';
import type { Ending } from '../../jobs/job.js';
import type { DraftAgentJob } from '../draft-agent.js';
import { warn } from '../draft-verdict.js';

type ClaudeJob = DraftAgentJob & { report: { turn?: 'completed' | 'failed'; lastError?: string } };

const SESSION_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

export function observeClaude({ report }: ClaudeJob, event: JsonObject): string | undefined {
  // It stores a conversation only once that has begun, and cannot resume one that it has not stored.
  const session = event.type === 'assistant' && digString(event, 'session_id');
  if (session && SESSION_ID.test(session)) report.session = session;
  // A task in the background that ends begins a further turn, with a result of its own.
  if (event.type === 'assistant' && !event.parent_tool_use_id) report.turn = undefined;
  if (!isResult(event)) return undefined;

  const denied = listOf(event.permission_denials).map((denial) => digString(denial, 'tool_name'));
  if (denied.length > 0) {
    const tools = plainCause([...new Set(denied)].join(', '));
    const message = `The workspace's settings for Claude Code refused it a use of ${tools}, so the work may be incomplete.`;
    warn(report, { code: 'tool_refused', message });
  }
  const error = errorOf(event);
  report.turn = error === undefined ? 'completed' : 'failed';
  report.lastError = error && plainCause(error);
  return error === undefined ? digString(event, 'result') : undefined;
}

export function judgeClaude({ report }: ClaudeJob, exitCode: number | null): Ending {
  const observed = { actor: exitCode === null ? 'worker_recovery' : 'worker', reason: 'process_exit_observed' };
  if (report.turn === 'completed' && !exitCode) return { state: 'completed', ...observed };
  if (exitCode === null && !report.turn) {
    const cause = 'Claude Code ended while it had no supervisor, and left no record of how.';
    return { state: 'unknown', actor: 'worker_recovery', reason: 'worker_ended_without_terminal_record', cause };
  }
  const how = exitCode && exitCode < 0 ? `was killed by signal ${-exitCode}` : `exited with code ${exitCode}`;
  const cause = report.lastError
    ? `Claude Code failed: ${report.lastError}`
    : `Claude Code ${how}. ${lastWords(report.stderrTail)}`.trim();
  return { state: 'failed', ...observed, cause };
}

/** The `type` of a result follows its text, so it is missing from a line that was too long to read whole. */
function isResult(event: JsonObject): boolean {
  return event.type === 'result' || (event.type === undefined && 'is_error' in event);
}

/** After a provider's error, `subtype` still says `success`. */
function errorOf(result: JsonObject): string | undefined {
  const said = listOf(result.errors).join(' ') || digString(result, 'result');
  if (result.stop_reason === 'refusal') return `the model refused. ${said ?? ''}`;
  return result.is_error || result.subtype !== 'success' ? said || `it ended with ${result.subtype}.` : undefined;
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
