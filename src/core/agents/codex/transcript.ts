import { digList, digNumber, digString, type JsonObject } from '../../base/text/json.js';
import type { TranscriptEntry } from '../owner-side.js';

export function transcribeCodex(event: JsonObject): TranscriptEntry[] {
  switch (event.type) {
    case 'item.started':
      return describeItem(event.item)
        .filter(({ kind }) => kind === 'command' || kind === 'tool')
        .map(({ kind, text }) => ({ kind, text, begun: true }));
    case 'item.completed':
      return describeItem(event.item);
    // The last failure comes as `error` too, so `turn.failed` adds nothing.
    case 'error':
      return [{ kind: 'error', text: digString(event, 'message') ?? '' }];
    default:
      return [];
  }
}

function describeItem(item: unknown): TranscriptEntry[] {
  const field = (...path: string[]): string => digString(item, ...path) ?? '';
  switch (field('type')) {
    case 'agent_message':
      return [{ kind: 'message', text: field('text') }];
    case 'command_execution':
      return [{ kind: 'command', text: field('command'), detail: field('aggregated_output') + failureOf(item) }];
    case 'file_change':
      return digList(item, 'changes').map((change) => ({
        kind: 'edit',
        text: `${digString(change, 'kind')} ${digString(change, 'path')}`,
        detail: failureOf(item),
      }));
    case 'mcp_tool_call':
      return [{ kind: 'tool', text: `${field('server')}.${field('tool')}`, detail: field('error', 'message') }];
    case 'reasoning':
      return [{ kind: 'note', text: field('text') }];
    case 'error':
      return [{ kind: 'note', text: field('message') }];
    default:
      return [{ kind: 'note', text: field('type') }];
  }
}

function failureOf(item: unknown): string {
  const [status, exitCode] = [digString(item, 'status'), digNumber(item, 'exit_code')];
  if (exitCode) return `(exit code ${exitCode})`;
  return status === 'failed' || status === 'declined' ? `(${status})` : '';
}
