// The wording of a job's changes, shared by the terminal and the owner's page.

import { oneLine } from '../../core/base/text/terminal.js';
import { formatCount } from '../../core/base/text/units.js';
import { toText } from '../../core/workspace/changes/names.js';
import {
  type ChangeSummary,
  describeChange,
  type FileChange,
  type UncoveredPath,
} from '../../core/workspace/changes/summary.js';
import { KEPT_REASONS, type UndoPlan } from '../../core/workspace/changes/undo-plan.js';
import type { Direction } from '../../core/workspace/changes/undo-task.js';
import type { DiffFile } from '../../core/workspace/diff/files.js';

/** One row of a list of paths. */
export type PathLine = { what: string; path: string; remark: string };

const MORE: PathLine = { what: '', path: '…', remark: 'and more' };

export const OWN_EDITS = "Edits that you made yourself while the job ran count as the job's, and are taken back too.";

export const DRAFT_UNDO =
  'This takes back the files of its latest apply. If that made a commit, the commit stays, and git shows the undo as uncommitted changes.';

/** `counted` takes the place of the summary's own counts of files and lines. */
export function formatTotals(summary: ChangeSummary, counted?: string): string {
  const { added, changed, deleted, lines_added, lines_removed, not_covered: uncovered } = summary;
  const files = added + changed + deleted;
  const caveats = [
    uncovered.touched > 0 && `${formatCount(uncovered.touched, 'uncovered path')} touched`,
    uncovered.unchecked > 0 && `${formatCount(uncovered.unchecked, 'uncovered path')} not checked`,
  ].filter(Boolean);
  const none = caveats.length > 0 ? 'No recorded file changed' : 'No file changed';
  const totals = files === 0 ? none : `${formatCount(files, 'file')}, +${lines_added} -${lines_removed}`;
  return [counted ?? totals, ...caveats].join('; ');
}

/** A draft's totals and paths hold only what an apply can write. Its review lists the rest. */
export function formatDraftTotals(summary: ChangeSummary): string {
  const { added, changed, deleted, lines_added, lines_removed, files } = summary;
  const withheld = files.filter((file) => file.protected);
  const count = added + changed + deleted - withheld.length;
  const plus = withheld.reduce((lines, file) => lines - file.lines_added, lines_added);
  const minus = withheld.reduce((lines, file) => lines - file.lines_removed, lines_removed);
  return count === 0 ? 'Nothing to apply' : `${formatCount(count, 'file')}, +${plus} -${minus}`;
}

export function listDraftPaths({ files, files_truncated }: ChangeSummary): PathLine[] {
  return [...files.filter((file) => !file.protected).map(toFileLine), ...(files_truncated ? [MORE] : [])];
}

function toFileLine(file: FileChange): PathLine {
  return { what: file.change, path: file.path, remark: formatFileFacts(file) };
}

/** One row for each file of a diff, with a rename as one. */
export function toDiffLine(file: DiffFile): PathLine {
  const line = toFileLine(describeChange(file));
  if (file.renamedFrom === undefined) return line;
  return { ...line, what: 'renamed', path: `${toText(file.renamedFrom)} → ${line.path}` };
}

/** As `formatTotals`, for some files of a diff, with a rename as one. */
export function formatDiffTotals(files: DiffFile[]): string {
  const sum = (kind: 'added' | 'removed'): number => files.reduce((all, { lines }) => all + (lines?.[kind] ?? 0), 0);
  return `${formatCount(files.length, 'file')}, +${sum('added')} -${sum('removed')}`;
}

export function listChangedPaths(summary: ChangeSummary): PathLine[] {
  return [...summary.files.map(toFileLine), ...(summary.files_truncated ? [MORE] : []), ...listUncoveredPaths(summary)];
}

/** The paths that the record does not cover and that the job touched, or may have touched. */
export function listUncoveredPaths({ not_covered: { paths, touched, unchecked } }: ChangeSummary): PathLine[] {
  const lines = paths.filter((path) => path.change || path.unchecked).map(toUncoveredLine);
  return lines.length < touched + unchecked ? [...lines, MORE] : lines;
}

function toUncoveredLine({ change, path, reason, written }: UncoveredPath): PathLine {
  const examples = written ? `; written there, at least: ${written.join(', ')}` : '';
  return { what: change ?? 'unchecked', path, remark: `not covered: ${reason}${examples}` };
}

/** Paths that the undo keeps come first, so that a long list cannot hide them. */
export function listPlannedPaths({ steps, kept }: UndoPlan): PathLine[] {
  return [
    ...kept.map(({ path, reason }) => ({ what: 'keep', path, remark: KEPT_REASONS[reason] })),
    ...steps.map(({ action, path, type }) => ({
      what: action,
      path: type === 'directory' ? `${path}/` : path,
      remark: '',
    })),
  ];
}

export function formatNothingToDo(plan: UndoPlan, direction: Direction): string {
  if (plan.partial) return `Nothing more to ${direction} here. ${formatRemainder(plan)}`;
  return `Nothing to ${direction}: the files that the job changed are as it ${direction === 'undo' ? 'found' : 'left'} them.`;
}

/** Says which paths a partial undo or redo did not restore. */
export function formatRemainder({ kept, left }: UndoPlan): string {
  const parts = [
    kept.length > 0 && `the ${formatCount(kept.length, 'path')} marked "keep"`,
    left > 0 && `${formatCount(left, 'changed path')} that you did not choose`,
  ].filter(Boolean);
  return `Not restored: ${parts.join(', and ') || 'the paths that are not covered'}.`;
}

/** A changed path's details: its type or line counts, a change of mode, and whether it is protected. */
function formatFileFacts(file: FileChange): string {
  const facts = [
    file.type ?? (file.binary ? 'binary' : `+${file.lines_added} -${file.lines_removed}`),
    file.mode && `mode ${file.mode.from} to ${file.mode.to}`,
    file.protected && 'protected',
  ];
  return facts.filter(Boolean).join(', ');
}

/** What came of an apply onto a branch. `files` reads like "2 files". Without a `hash`, nothing was committed. */
export function formatBranchResult(branch: string, files: string, hash: string | undefined): string {
  if (!hash) return 'No branch was made, since git has these edits already.';
  return `The branch ${oneLine(branch)} has the draft's edits to ${files}, as ${hash}. Your folder is unchanged.`;
}
