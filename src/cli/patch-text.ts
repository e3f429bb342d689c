import { escapeControls } from '../core/base/text/terminal.js';
import { isAllCrlf, parseHunks } from '../core/workspace/diff/hunks.js';
import { paint } from './colour.js';

type PatchLine = { kind: 'file' | 'header' | 'hunk' | 'added' | 'removed' | 'context' | 'note'; text: string };

const IN_HUNK: Record<string, PatchLine['kind']> = { '+': 'added', '-': 'removed', '\\': 'note' };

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

/** Classifies each line. In a hunk, `--- x` is a removed line, so a file's content cannot pass for a header. */
export function* parsePatch(patch: string): Generator<PatchLine> {
  let inHunk = false;
  for (const text of patch === '' ? [] : patch.replace(/\n$/, '').split('\n')) {
    if (text.startsWith('diff --git ')) {
      inHunk = false;
      yield { kind: 'file', text };
    } else if (text.startsWith('@@')) {
      inHunk = true;
      yield { kind: 'hunk', text };
    } else if (text.startsWith('#')) yield { kind: 'note', text };
    else yield { kind: inHunk ? (IN_HUNK[text.charAt(0)] ?? 'context') : 'header', text };
  }
}
