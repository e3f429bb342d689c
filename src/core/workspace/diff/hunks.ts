// Hunks hold one character for each byte, so that texts in any encoding are compared exactly.
import { structuredPatch } from 'diff';

/** Each line starts with a space, `+`, `-` or `\`. `header` is the whole `@@` line. */
export type Hunk = { header: string; oldStart: number; newStart: number; lines: string[] };

/** The search takes time by the square of this. Texts that differ in more lines are shown as one replaced by the other. */
const MOST_EDITS = 2000;
const NO_NEWLINE = '\\ No newline at end of file';

export function compareTexts(before: Buffer, after: Buffer): Hunk[] {
  const [old, fresh] = [before.toString('latin1'), after.toString('latin1')];
  const found = old && fresh && structuredPatch('', '', old, fresh, '', '', { context: 3, maxEditLength: MOST_EDITS });
  if (found) return found.hunks.map(({ oldStart, newStart, lines }) => toHunk(oldStart, newStart, lines));
  return old === fresh ? [] : [toHunk(1, 1, [...signed('-', old), ...signed('+', fresh)])];
}

/** Reads the hunks of one file's part of a patch. */
export function parseHunks(patch: string): Hunk[] {
  const hunks: Hunk[] = [];
  let open: Hunk | undefined;
  for (const line of patch.split('\n')) {
    const [, oldStart, oldCount, newStart, newCount] = /^@@ -(\d+)(,0)?\S* \+(\d+)(,0)?\S* @@/.exec(line) ?? [];
    if (oldStart) {
      // An empty range names the line before it.
      const starts = {
        oldStart: Number(oldStart) + (oldCount ? 1 : 0),
        newStart: Number(newStart) + (newCount ? 1 : 0),
      };
      open = { header: line, ...starts, lines: [] };
      hunks.push(open);
    } else if (/^[ +\\-]/.test(line)) open?.lines.push(line);
    else open = undefined;
  }
  return hunks;
}

export function countLines(hunks: Hunk[]): { added: number; removed: number } {
  const lines = hunks.flatMap((hunk) => hunk.lines);
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return { added: count('+'), removed: count('-') };
}

/** Whether all lines end in CRLF. The CR then says nothing about any one of them, and need not be shown. */
export function isAllCrlf(hunks: Hunk[]): boolean {
  const ended = hunks.flatMap(({ lines }) =>
    lines.filter((line, index) => !line.startsWith('\\') && !lines[index + 1]?.startsWith('\\')),
  );
  return ended.length > 0 && ended.every((line) => line.endsWith('\r'));
}

function toHunk(oldStart: number, newStart: number, lines: string[]): Hunk {
  const range = (start: number, sign: string): string => {
    const count = lines.filter((line) => line.startsWith(sign) || line.startsWith(' ')).length;
    return `${sign}${count === 0 ? start - 1 : start},${count}`;
  };
  return { header: `@@ ${range(oldStart, '-')} ${range(newStart, '+')} @@`, oldStart, newStart, lines };
}

function signed(sign: string, text: string): string[] {
  if (text === '') return [];
  const lines = text.split('\n').map((line) => sign + line);
  return text.endsWith('\n') ? lines.slice(0, -1) : [...lines, NO_NEWLINE];
}
