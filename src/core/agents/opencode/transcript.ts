import { dig, digNumber, digString, type JsonObject } from '../../base/text/json.js';
import type { TranscriptEntry } from '../owner-side.js';
import { errorMessage } from './events.js';

const SHELL_TOOLS = ['bash', 'shell'];
const EDIT_TOOLS = ['write', 'edit', 'multiedit', 'patch', 'apply_patch'];

export function transcribeOpenCode(event: JsonObject): TranscriptEntry[] {
  if (event.type === 'error') return [{ kind: 'error', text: errorMessage(event) }];
  if (event.type === 'tool_use') return [describeToolUse(event.part)];
  const text = event.type === 'text' && digString(event, 'part', 'text');
  return text ? [{ kind: 'message', text }] : [];
}

/** The two versions differ in the names of tools and arguments, and in how deep the exit code lies. */
function describeToolUse(part: unknown): TranscriptEntry {
  const tool = digString(part, 'tool') ?? 'tool';
  const state = dig(part, 'state');
  const input = dig(state, 'input');
  const detail = digString(state, 'error');
  if (SHELL_TOOLS.includes(tool)) {
    const exit = digNumber(state, 'metadata', 'exit') ?? digNumber(state, 'metadata', 'metadata', 'exit');
    const printed = [digString(state, 'output')?.trimEnd(), exit && `(exit code ${exit})`].filter(Boolean).join('\n');
    return { kind: 'command', text: digString(input, 'command') ?? '', detail: detail ?? (printed || undefined) };
  }
  const path = digString(input, 'filePath') ?? digString(input, 'path');
  if (EDIT_TOOLS.includes(tool)) return { kind: 'edit', text: `${tool} ${path ?? 'files'}`, detail };
  return { kind: 'tool', text: `${tool} ${JSON.stringify(input ?? {})}`, detail };
}
