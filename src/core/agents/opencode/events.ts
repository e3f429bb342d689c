import { dig, digNumber, digString, type JsonObject } from '../../base/text/json.js';
import { plainCause } from '../../jobs/cause.js';
import { type OpenCodeJob, SESSION_ID } from './job.js';

const PERMISSION_QUESTIONS = ['permission', 'permission_request', 'permission.asked', 'permission.requested'];
const LAST_STEP_REASONS = ['stop', 'end_turn', 'stop_sequence'];

/** A refusal has no code of its own. These are the words of both versions, for an `ask` rule and for a `deny` rule. */
const REFUSAL =
  /^(The user rejected permission|The user has specified a rule|This non-interactive run cannot ask the user for permission|Permission denied: \w+$)/;

const TOKEN_COUNTS = {
  input_tokens: ['input'],
  cached_input_tokens: ['cache', 'read'],
  cache_write_input_tokens: ['cache', 'write'],
  output_tokens: ['output'],
  reasoning_output_tokens: ['reasoning'],
};

export function observeOpenCode(job: OpenCodeJob, event: JsonObject): string | undefined {
  const { report } = job;
  const session = digString(event, 'sessionID');
  if (session && SESSION_ID.test(session)) report.nativeSession ??= session;
  if (PERMISSION_QUESTIONS.includes(digString(event, 'type') ?? '')) report.askedPermission = true;
  switch (event.type) {
    case 'step_start':
      report.turnEnded = false;
      return undefined;
    case 'step_finish':
      observeStepEnd(job, event.part);
      return undefined;
    case 'tool_use':
      if (REFUSAL.test(digString(event, 'part', 'state', 'error') ?? '')) {
        report.refusedTool ??= plainCause(digString(event, 'part', 'tool') ?? 'unknown');
      }
      return undefined;
    case 'error':
      report.error = { message: plainCause(errorMessage(event)), aboutLogin: isAboutLogin(event) };
      return undefined;
    case 'text': {
      const text = digString(event, 'part', 'text');
      if (!text?.trim()) return undefined;
      report.responded = true;
      return text;
    }
    default:
      return undefined;
  }
}

/** Takes only the message, since the rest of an error holds the provider's headers and body. */
export function errorMessage({ error }: JsonObject): string {
  return digString(error, 'message') ?? digString(error, 'data', 'message') ?? digString(error, 'name') ?? 'an error';
}

function isAboutLogin({ error }: JsonObject): boolean {
  return ['provider.auth', 'provider.no-route'].includes(digString(error, 'type') ?? '');
}

function observeStepEnd({ report }: OpenCodeJob, part: unknown): void {
  report.turnEnded = LAST_STEP_REASONS.includes(digString(part, 'reason') ?? '');
  if (report.turnEnded) report.responded = true;
  const tokens = dig(part, 'tokens');
  const sums = Object.entries(TOKEN_COUNTS).map(([name, path]) => {
    const count = digNumber(tokens, ...path) ?? 0;
    return [name, (report.usage?.[name] ?? 0) + (Number.isSafeInteger(count) ? count : 0)];
  });
  report.usage = Object.fromEntries(sums);
}
