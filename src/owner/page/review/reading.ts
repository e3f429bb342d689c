// A job's files in the order in which to read them.
import { lookup } from 'mrmime';
import { isDraftJob } from '../../../core/agents/drafts/job.js';
import { attempt } from '../../../core/base/attempt.js';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { fateOf } from '../../../core/jobs/fate.js';
import type { Job } from '../../../core/jobs/job.js';
import { type State, sameState } from '../../../core/workspace/changes/entry.js';
import { LiveTree } from '../../../core/workspace/changes/live.js';
import { type RawPath, toText } from '../../../core/workspace/changes/names.js';
import { readComparison } from '../../../core/workspace/changes/report.js';
import { type DiffFile, DiffRecord, pathsOf } from '../../../core/workspace/diff/files.js';
import { FilePatches } from '../../../core/workspace/diff/patches.js';
import { findAppliedJob, listApplies } from '../../../core/workspace/drafts/applied.js';
import { readReview } from '../../../core/workspace/drafts/layout.js';
import { findNotes, type Note } from '../../../core/workspace/drafts/notes.js';
import { requireRecord } from '../../jobs/changes.js';
import { listDropped } from '../../jobs/draft-review.js';

export const GROUPS = {
  care: 'Read these with care',
  plain: 'Other files',
  generated: 'Lock files and generated files',
};

export type ReviewFile = DiffFile & { name: string; notes: Note[]; group: keyof typeof GROUPS };

export type Reading = { job: Job; record: DiffRecord; patches: FilePatches; files: ReviewFile[] };

export type AppliedFiles = { files: Set<ReviewFile>; startUnticked: boolean };

export const FILES_A_PAGE = 500;

/** By name alone. That only folds a file, and puts it last. */
const GENERATED = [
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|packages\.lock\.json|Package\.resolved)$/,
  /\.(lock|lockb|lockfile|min\.js|min\.css|js\.map|css\.map|snap|pb\.go|generated\.\w+)$|_pb2\.py$/,
  /(^|\/)(dist|node_modules|vendor|__generated__|__pycache__)\//,
];
const IMAGE_TYPES = /^image\/(png|apng|jpeg|gif|webp|avif|bmp|svg\+xml)$/;

/** An open page asks again every few seconds, and a record does not change. */
const RECENT_READINGS = 3;
const recent = new Map<string, Reading>();

export function openReading(bridge: Bridge, job: Job): Reading {
  requireRecord(bridge, job);
  // A draft that is closed may have lost its content.
  const key = `${job.id} ${fateOf(bridge, job)?.open}`;
  const reading = recent.get(key) ?? read(bridge, job);
  recent.delete(key);
  recent.set(key, reading);
  for (const old of [...recent.keys()].slice(0, -RECENT_READINGS)) recent.delete(old);
  return reading;
}

/** The files that the workspace now has as the draft has them, or as an apply merged them with the owner's edits. */
export function findApplied(bridge: Bridge, { job, files }: Reading, draft: string): AppliedFiles {
  const { home } = bridge;
  const tree = new LiveTree(String(job.workspace));
  const endsIn = (id: string | undefined): Map<RawPath, State> =>
    new Map(id ? attempt(() => readComparison(home, id).changes)?.map(({ path, after }) => [path, after]) : []);
  const applies = listApplies(home, draft).map((id) => ({
    written: endsIn(id),
    drafted: endsIn(findAppliedJob(home, id)),
  }));
  const isThere = ({ path, after, renamedFrom }: ReviewFile): boolean => {
    const now = tree.state(path);
    // A merge no longer counts once a follow-up has changed the file again.
    const isMerged = applies.some(
      ({ written, drafted }) =>
        written.has(path) && sameState(now, written.get(path)) && sameState(after, drafted.get(path)),
    );
    return (sameState(now, after) || isMerged) && (renamedFrom === undefined || !tree.state(renamedFrom));
  };
  const applied = new Set(files.filter((file) => attempt(() => isThere(file))));
  // Only an apply of all files takes back what the draft has dropped since.
  const takesBack = isDraftJob(job) && listDropped(bridge, job).length > 0;
  return { files: applied, startUnticked: applied.size < files.length && !takesBack };
}

export function imageTypeOf(name: string): string | undefined {
  return [lookup(name)].find((type) => IMAGE_TYPES.test(type ?? ''));
}

function read({ home }: Bridge, job: Job): Reading {
  const record = new DiffRecord(home, job.id);
  const { before, after } = record.folders;
  const found = isDraftJob(job) ? readReview(home, job.id).notes : findNotes(record.changes, before, undefined, after);
  const notesAt = new Map<string, Note[]>();
  for (const note of found) {
    if (note.kind === 'not_shown' && imageTypeOf(note.path)) continue;
    notesAt.set(note.path, [...(notesAt.get(note.path) ?? []), note]);
  }
  // A draft's protected files are never applied, and have a list of their own.
  const listed = record.files().filter((file) => !(file.protected && isDraftJob(job)));
  const files = listed.map((file): ReviewFile => {
    const name = toText(file.path);
    const notes = pathsOf(file).flatMap((path) => notesAt.get(toText(path)) ?? []);
    const ordinary = GENERATED.some((names) => names.test(name)) ? 'generated' : 'plain';
    return { ...file, name, notes, group: notes.length > 0 ? 'care' : ordinary };
  });
  const order = Object.keys(GROUPS);
  files.sort((a, b) => order.indexOf(a.group) - order.indexOf(b.group));
  return { job, record, patches: new FilePatches(record), files };
}
