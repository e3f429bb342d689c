// Each file's diff. It comes from the stored patch where that has it. Renames, and the files past the patch's limit on
// size, are compared anew from their recorded content. All text here has one character for each byte.

import { involvesFile } from '../changes/compare.js';
import { gitMode, isOversized, noteLine } from '../changes/diff.js';
import { quoteForGit, type RawPath } from '../changes/names.js';
import { readRawPatch, readSummary } from '../changes/saved.js';
import { type DiffFile, type DiffRecord, hasSameContent } from './files.js';
import { compareTexts, type Hunk, parseHunks } from './hunks.js';

const HEADER = 'diff --git ';
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

export class FilePatches {
  private readonly stored = new Map<RawPath, string>();

  constructor(private readonly record: DiffRecord) {
    const { home, id } = record;
    const parts = readRawPatch(home, id).split(/(?<=\n)(?=diff --git )/);
    const truncated = readSummary(home, id).patch_truncated;
    let last: RawPath | undefined;
    for (const part of parts.filter((text) => text.startsWith(HEADER))) {
      last = pathIn(part.slice(HEADER.length, part.indexOf('\n')));
      // A file that became a link has two parts.
      this.stored.set(last, (this.stored.get(last) ?? '') + part);
    }
    if (truncated && last !== undefined) this.stored.delete(last);
  }

  /** Whether the stored patch holds all of the file's diff. */
  isStored(file: DiffFile): boolean {
    return this.stored.has(file.path);
  }

  /** Undefined if the content is protected, too large or no longer kept. A binary file is compared as if it were text. */
  hunks(file: DiffFile): Hunk[] | undefined {
    if (file.protected || isOversized(file)) return undefined;
    if (hasSameContent(file)) return [];
    const stored = file.renamedFrom === undefined && file.lines ? this.stored.get(file.path) : undefined;
    if (stored !== undefined) return parseHunks(stored);
    const [before, after] = [this.record.read(file, 'before'), this.record.read(file, 'after')];
    return before && after && compareTexts(before, after);
  }

  /** In the form of `git diff`. Empty if git would say nothing, or if `noteLine` says all that there is to say. */
  text(file: DiffFile): string {
    const { before, after, path, renamedFrom = path } = file;
    if (file.protected || isOversized(file) || !involvesFile(file)) return '';
    const stored = file.renamedFrom === undefined ? this.stored.get(path) : undefined;
    if (stored !== undefined) return stored;
    const [from, to] = [quoteForGit(`a/${renamedFrom}`), quoteForGit(`b/${path}`)];
    const sides = [before?.content ? from : '/dev/null', after?.content ? to : '/dev/null'];
    const hunks = file.lines ? this.hunks(file) : [];
    if (!hunks) return noteLine(file, 'its content is no longer kept');
    const lines = [
      ...modeLines(file),
      ...(renamedFrom === path ? [] : [`rename from ${quoteForGit(renamedFrom)}`, `rename to ${quoteForGit(path)}`]),
      ...(file.lines || hasSameContent(file) ? [] : [`Binary files ${sides.join(' and ')} differ`]),
      ...(hunks.length > 0 ? [`--- ${sides[0]}`, `+++ ${sides[1]}`] : []),
      ...hunks.flatMap((hunk) => [hunk.header, ...hunk.lines]),
    ];
    return lines.length > 0 ? `${HEADER}${from} ${to}\n${lines.join('\n')}\n` : '';
  }
}

function modeLines({ before, after }: DiffFile): string[] {
  const [old, fresh] = [before, after].map((side) => side?.content && gitMode(side));
  if (!old) return [`new file mode ${fresh}`];
  if (!fresh) return [`deleted file mode ${old}`];
  return old === fresh ? [] : [`old mode ${old}`, `new mode ${fresh}`];
}

/** The stored patch has no renames, so `a/NAME b/NAME` is two equal halves, whatever is in NAME. */
function pathIn(both: string): RawPath {
  const half = both.slice(0, (both.length - 1) / 2);
  if (!half.startsWith('"')) return half.slice('a/'.length);
  return half
    .slice('"a/'.length, -1)
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length > 1 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
}
