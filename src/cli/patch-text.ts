import { escapeControls } from '../core/base/text/terminal.js';
import { type PatchLine, parsePatch } from '../owner/jobs/patch.js';
import { paint } from './colour.js';

const STYLES = {
  file: 'bold',
  header: 'bold',
  hunk: 'cyan',
  added: 'green',
  removed: 'red',
  context: 'reset',
  note: 'yellow',
} as const satisfies Record<PatchLine['kind'], string>;

/** The patch with its control characters escaped, and in colour where stdout can show that. */
export function formatPatch(patch: string): string {
  return Array.from(parsePatch(patch), ({ kind, text }) => `${paint(STYLES[kind], escapeControls(text))}\n`).join('');
}
