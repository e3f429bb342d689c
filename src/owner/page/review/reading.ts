// A job's files in the order in which to read them.
import { lookup } from 'mrmime';
import { isDraftJob } from '../../../core/agents/drafts/job.js';
import { attempt } from '../../../core/base/attempt.js';
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import { jobsOfDraft } from '../../../core/jobs/draft-rows.js';
import { fateOf } from '../../../core/jobs/fate.js';
import type { Job } from '../../../core/jobs/job.js';
import { sameState } from '../../../core/workspace/changes/entry.js';
import { LiveTree } from '../../../core/workspace/changes/live.js';
import { toText } from '../../../core/workspace/changes/names.js';
import { readComparison } from '../../../core/workspace/changes/report.js';
import { type DiffFile, DiffRecord, pathsOf } from '../../../core/workspace/diff/files.js';
import { FilePatches } from '../../../core/workspace/diff/patches.js';
import { listApplies } from '../../../core/workspace/drafts/applied.js';
import { readReview } from '../../../core/workspace/drafts/layout.js';
import { findNotes, type Note } from '../../../core/workspace/drafts/notes.js';
import { requireRecord } from '../../jobs/changes.js';

export const GROUPS = {
  care: 'Read these with care',
  plain: 'Other files',
  generated: 'Lock files and generated files',
};

export type ReviewFile = DiffFile & { name: string; notes: Note[]; group: keyof typeof GROUPS };

export type Reading = { job: Job; record: DiffRecord; patches: FilePatches; files: ReviewFile[] };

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

/**
 * The files that the workspace now has as the draft has them, or as an apply merged them with the owner's edits. An
 * apply's record does not name its job, so a merge counts only in a draft that has had no follow-up.
 */
export function findApplied(bridge: Bridge, { job, files }: Reading, draft: string): Set<ReviewFile> {
  const tree = new LiveTree(String(job.workspace));
  const applies = jobsOfDraft(bridge, draft).length === 1 ? listApplies(bridge.home, draft) : [];
  const changes = applies.flatMap((id) => readComparison(bridge.home, id).changes);
  const written = new Map(changes.map(({ path, after }) => [path, after]));
  const isThere = ({ path, after, renamedFrom }: ReviewFile): boolean => {
    const now = tree.state(path);
    const holdsIt = sameState(now, after) || (written.has(path) && sameState(now, written.get(path)));
    return holdsIt && (renamedFrom === undefined || !tree.state(renamedFrom));
  };
  return new Set(files.filter((file) => attempt(() => isThere(file))));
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
