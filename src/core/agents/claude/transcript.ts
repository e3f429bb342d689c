import { dig, digList, digNumber, digString, type JsonObject } from '../../base/text/json.js';
import type { TranscriptEntry } from '../owner-side.js';

const EDIT_TOOLS = ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'];

/** The argument that says most about a call, by preference. */
const SUBJECTS = ['file_path', 'notebook_path', 'pattern', 'url', 'query', 'skill', 'description'];

export function transcribeClaude(event: JsonObject): TranscriptEntry[] {
  const blocks = digList(event, 'message', 'content');
  if (event.type === 'assistant') return blocks.flatMap((block) => describeBlock(block, Boolean(event.error)));
  if (event.type === 'user') return blocks.flatMap((block) => describeResult(block, event.tool_use_result));
  if (event.subtype === 'informational') return [{ kind: 'note', text: digString(event, 'content') ?? '' }];
  if (event.subtype !== 'api_retry') return [];
  const status = digNumber(event, 'error_status');
  return [{ kind: 'note', text: `A request to the model failed${status ? ` (${status})` : ''}, and is sent again.` }];
}

/** Claude Code words a provider's error as a message of the model's. */
function describeBlock(block: unknown, isError: boolean): TranscriptEntry[] {
  const [text, tool, input] = [digString(block, 'text'), digString(block, 'name'), dig(block, 'input')];
  if (text) return [{ kind: isError ? 'error' : 'message', text }];
  if (!tool) return [];
  if (tool === 'Bash') return [{ kind: 'command', text: digString(input, 'command') ?? '' }];
  const subject = SUBJECTS.map((name) => digString(input, name)).find(Boolean) ?? JSON.stringify(input ?? {});
  return [{ kind: EDIT_TOOLS.includes(tool) ? 'edit' : 'tool', text: `${tool} ${subject}` }];
}

/** A result does not repeat its call, so it has no text of its own. Only failures and what commands print are shown. */
function describeResult(block: unknown, facts: unknown): TranscriptEntry[] {
  const detail = digString(block, 'content');
  const isPrinted = Boolean(digString(facts, 'stdout') || digString(facts, 'stderr'));
  return detail && (isPrinted || dig(block, 'is_error')) ? [{ kind: 'tool', text: '', detail }] : [];
}
