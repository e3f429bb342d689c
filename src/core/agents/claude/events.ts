import { digList, digString, type JsonObject } from '../../base/text/json.js';
import { plainCause } from '../../jobs/cause.js';
import type { DraftAgentJob } from '../draft-agent.js';
import { warn } from '../draft-verdict.js';
import type { TurnReport } from '../endings.js';

type ClaudeJob = DraftAgentJob & { report: TurnReport };

const SESSION_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

export function observeClaude({ report }: ClaudeJob, event: JsonObject): string | undefined {
  // It stores a conversation only once that has begun, and cannot resume one that it has not stored.
  const session = event.type === 'assistant' && digString(event, 'session_id');
  if (session && SESSION_ID.test(session)) report.session = session;
  // A task in the background that ends begins a further turn, with a result of its own.
  if (event.type === 'assistant' && !event.parent_tool_use_id) report.turn = undefined;
  if (!isResult(event)) return undefined;

  const denied = digList(event, 'permission_denials').map((denial) => digString(denial, 'tool_name'));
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

/** The `type` of a result follows its text, so it is missing from a line that was too long to read whole. */
function isResult(event: JsonObject): boolean {
  return event.type === 'result' || (event.type === undefined && 'is_error' in event);
}

/** After a provider's error, `subtype` still says `success`. */
function errorOf(result: JsonObject): string | undefined {
  const errors = digList(result, 'errors').filter((error) => typeof error === 'string');
  const said = errors.join(' ') || digString(result, 'result');
  if (result.stop_reason === 'refusal') return `the model refused. ${said ?? ''}`;
  const subtype = digString(result, 'subtype') ?? 'an error';
  return result.is_error || subtype !== 'success' ? said || `it ended with ${subtype}.` : undefined;
}
