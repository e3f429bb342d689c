import { escapeControls } from '../core/base/text/terminal.js';
import { isAllCrlf, parseHunks } from '../core/workspace/diff/hunks.js';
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
export function formatPatch(patch: Buffer): string {
  const text = patch
    .toString()
    .split(/(?<=\n)(?=diff --git )/)
    .map(withPlainLineEnds)
    .join('');
  return Array.from(parsePatch(text), ({ kind, text }) => `${paint(STYLES[kind], escapeControls(text))}\n`).join('');
}

/** Where only some of a file's lines end in CRLF, the CR may be the change, so it stays. */
function withPlainLineEnds(file: string): string {
  if (!isAllCrlf(parseHunks(file))) return file;
  return file.replace('\n@@', '\n# These lines end in CRLF.\n@@').replace(/\r\n(?!\\)/g, '\n');
}
