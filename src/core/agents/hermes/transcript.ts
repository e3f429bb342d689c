import { digString, type JsonObject } from '../../base/text/json.js';
import type { TranscriptEntry } from '../owner-side.js';

export function transcribeHermes(event: JsonObject): TranscriptEntry[] {
  const field = (name: string): string => digString(event, name) ?? '';
  switch (event.event) {
    case 'tool.started':
      return [describeTool(field('tool'), field('preview'))];
    case 'tool.completed':
      return event.error ? [{ kind: 'error', text: `${field('tool')} failed`, detail: field('preview') }] : [];
    case 'approval.request':
      return [{ kind: 'note', text: `Asked for approval (${field('description')})`, detail: field('command') }];
    case 'approval.responded':
      return [{ kind: 'note', text: event.choice === 'deny' ? 'Denied' : 'Approved' }];
    default:
      return [
        ...(field('output') ? [{ kind: 'message' as const, text: field('output') }] : []),
        ...(field('error') ? [{ kind: 'error' as const, text: field('error') }] : []),
      ];
  }
}

function describeTool(tool: string, preview: string): TranscriptEntry {
  if (tool === 'terminal' && preview) return { kind: 'command', text: preview };
  return { kind: tool === 'write_file' || tool === 'patch' ? 'edit' : 'tool', text: `${tool} ${preview}`.trim() };
}
