import { clip } from '../../base/text/code-points.js';
import { type Change, type ChangeKind, type Gap, kindOf } from './compare.js';
import type { Recorded, SkipReason } from './entry.js';
import { parentOf, toText } from './names.js';

export type FileChange = {
  path: string;
  change: ChangeKind;
  lines_added: number;
  lines_removed: number;
  /** Absent for an ordinary file. */
  type?: 'symlink' | 'directory';
  binary?: true;
  protected?: true;
  /** Permissions in octal, when they changed. */
  mode?: { from: string; to: string };
};

/** A path of which no copy is kept. `change` is set if the job was seen to touch it, which undo cannot take back. */
export type UncoveredPath = {
  path: string;
  reason: SkipReason;
  change?: ChangeKind;
  /** The first files in a changed folder that the job wrote. */
  written?: string[];
  /** Its contents could not be checked, so the job may have touched it. */
  unchecked?: true;
};

export type ChangeList = { files: FileChange[]; not_covered: UncoveredPath[] };

export type ChangeSummary = Record<ChangeKind | 'lines_added' | 'lines_removed', number> & {
  files: FileChange[];
  files_truncated: boolean;
  patch_truncated: boolean;
  not_covered: { count: number; touched: number; unchecked: number; paths: UncoveredPath[]; truncated: boolean };
};

const FILES = { count: 50, chars: 6000 };
const UNCOVERED = { count: 20, chars: 2000 };
const PATH_CHARS = 200;

/** A folder that was added or deleted with its content is not listed, since that content already is. */
export function withoutImpliedFolders(changes: Change[], gaps: Gap[]): Change[] {
  const parents = new Set([...changes, ...gaps].map(({ path }) => parentOf(path)));
  return changes.filter(({ path, before, after }) => !parents.has(path) || (before && after));
}

export function listOf(changes: Change[], gaps: Gap[]): ChangeList {
  const files = withoutImpliedFolders(changes, gaps).map(describeChange);
  return {
    // Added files come last, so that build output cannot push the job's real edits out of a shortened list.
    files: files.sort((a, b) => Number(a.change === 'added') - Number(b.change === 'added')),
    not_covered: gaps.map(describeGap).sort((a, b) => rank(a) - rank(b)),
  };
}

export function summarize({ files, not_covered: uncovered }: ChangeList, patchTruncated: boolean): ChangeSummary {
  const count = (kind: ChangeKind): number => files.filter(({ change }) => change === kind).length;
  const firstFiles = firstOf(files, FILES);
  const paths = firstOf(uncovered, UNCOVERED);
  return {
    added: count('added'),
    changed: count('changed'),
    deleted: count('deleted'),
    lines_added: files.reduce((sum, file) => sum + file.lines_added, 0),
    lines_removed: files.reduce((sum, file) => sum + file.lines_removed, 0),
    files: firstFiles,
    files_truncated: firstFiles.length < files.length,
    patch_truncated: patchTruncated,
    not_covered: {
      count: uncovered.length,
      touched: uncovered.filter(({ change }) => change).length,
      unchecked: uncovered.filter(({ unchecked }) => unchecked).length,
      paths,
      truncated: paths.length < uncovered.length,
    },
  };
}

export function describeChange(change: Change): FileChange {
  const { before, after, lines } = change;
  const type = (after ?? before)?.type;
  const octal = ({ mode }: Recorded): string => mode.toString(8).padStart(4, '0');
  const modeChanged = before && after && before.type === after.type && before.mode !== after.mode;
  return {
    path: toText(change.path),
    change: kindOf(before, after),
    lines_added: lines?.added ?? 0,
    lines_removed: lines?.removed ?? 0,
    ...(type !== 'file' && { type }),
    ...(type === 'file' && !lines && { binary: true }),
    ...(change.protected && { protected: true }),
    ...(modeChanged && { mode: { from: octal(before), to: octal(after) } }),
  };
}

function describeGap({ path, reason, change, same, written }: Gap): UncoveredPath {
  return {
    path: toText(path),
    reason,
    ...(change && { change }),
    ...(written && { written: written.map((file) => clip(toText(file), PATH_CHARS)) }),
    ...(!change && !same && { unchecked: true }),
  };
}

/**
 * Sorts changes in `.git` first, then other changes to what existed, unchecked paths, additions and the rest. Within
 * each group, ignored paths come last.
 */
function rank({ change, reason, unchecked }: UncoveredPath): number {
  const urgency = [change && reason === 'repository', change && change !== 'added', unchecked, change, true].findIndex(
    Boolean,
  );
  return urgency * 2 + (reason === 'ignored' ? 1 : 0);
}

function firstOf<T extends { path: string }>(items: T[], limit: { count: number; chars: number }): T[] {
  let chars = 0;
  return items
    .slice(0, limit.count)
    .map((item) => ({ ...item, path: clip(item.path, PATH_CHARS) }))
    .filter((item) => {
      chars += JSON.stringify(item).length;
      return chars <= limit.chars;
    });
}
