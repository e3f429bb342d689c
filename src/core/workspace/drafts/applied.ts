// An apply has no code of its own for writing to the workspace. It stores its changes in the form of a job's record,
// and has undo's code "redo" them. That code already writes safely and resumes after a kill. The record then also
// lets the owner undo the apply.
import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { attempt } from '../../base/attempt.js';
import type { Home } from '../../base/home.js';
import type { Change } from '../changes/compare.js';
import { type Recorded, sameState } from '../changes/entry.js';
import { recordFolder, undoMarker } from '../changes/layout.js';
import type { LiveTree } from '../changes/live.js';
import { FACTS_FILE, type Snapshot } from '../changes/manifest.js';
import { parentOf, type RawPath } from '../changes/names.js';
import { Packs } from '../changes/packs.js';
import { readComparison, saveReport } from '../changes/report.js';
import { applyUndo } from '../changes/undo.js';
import type { Edit } from './commit-plan.js';
import { readReview } from './layout.js';
import { mergeVersions } from './merge.js';
import { stored, type Version } from './version.js';

/** One path's way from what the owner has now to the result of the merge. */
export type Write = { path: RawPath; from: Version | undefined; to: Version | undefined; merged: boolean };

type Rewind = (path: RawPath, now: Version | undefined) => Promise<Version | undefined>;

const JOB_FILE = 'job';

/** The records of a draft's applies, oldest first. Undo takes each back by this id, and pruning forgets it. */
export function listApplies(home: Home, draft: string): string[] {
  const ids: string[] = [];
  while (existsSync(recordFolder(home, applyId(draft, ids.length)))) ids.push(applyId(draft, ids.length));
  return ids;
}

/**
 * Deletes the records of a draft's latest applies, given oldest first. An unfinished one stays, with those before it.
 * Each is moved aside first, since a record that a kill left half deleted would stop every later apply and undo.
 * One process at a time may call it.
 */
export function forgetApplies(home: Home, ids: string[]): void {
  const aside = recordFolder(home, 'spent-apply');
  const clear = (): void => rmSync(aside, { recursive: true, force: true });
  clear();
  // Applies are numbered without gaps, so the newest goes first.
  for (const id of ids.toReversed()) {
    if (existsSync(undoMarker(home, id))) return;
    renameSync(recordFolder(home, id), aside);
    clear();
  }
}

function applyId(draft: string, earlier: number): string {
  return `${draft}.applied-${earlier + 1}`;
}

/** The job whose changes an apply wrote, if its record names one. */
export function findAppliedJob(home: Home, apply: string): string | undefined {
  return attempt(() => readFileSync(join(recordFolder(home, apply), JOB_FILE), 'utf8'));
}

export function findUnfinished(home: Home, draft: string): string | undefined {
  return listApplies(home, draft).findLast((id) => existsSync(undoMarker(home, id)));
}

/**
 * Returns a function that gives a path's content as it would be without the draft's earlier applies. Otherwise a
 * second apply would take the lines that the first one wrote for edits of the owner's.
 */
export function rewinder(home: Home, draft: string, scratch: string): Rewind {
  const applies = listApplies(home, draft).map((id) => ({
    record: recordFolder(home, id),
    changes: new Map(readComparison(home, id).changes.map((change) => [change.path, change])),
  }));
  return async (path, now) => {
    let version = now;
    for (const { record, changes } of applies.toReversed()) {
      const change = changes.get(path);
      if (!change) continue;
      const [before, after] = (['before', 'after'] as const).map((side) => stored(join(record, side), change[side]));
      // Edits that the owner has made since stay. If they touch the apply's own lines, those are now the owner's.
      const rewound = sameState(version, after)
        ? before
        : await mergeVersions({ base: after, owner: version, draft: before }, scratch);
      if (rewound !== 'conflict') version = rewound;
    }
    return version;
  };
}

/** The edits that take back what earlier applies wrote at paths which the draft has since returned to its base. */
export async function listReverts(
  home: Home,
  draft: string,
  current: Change[],
  scratch: string,
): Promise<(Edit & { change: Change })[]> {
  const rewind = rewinder(home, draft, scratch);
  const stillChanged = new Set(current.map(({ path }) => path));
  const reverts = new Map<RawPath, Edit & { change: Change }>();
  for (const id of listApplies(home, draft)) {
    for (const change of readComparison(home, id).changes) {
      if (stillChanged.has(change.path)) continue;
      const base = stored(join(recordFolder(home, id), 'after'), change.after);
      reverts.set(change.path, { path: change.path, base, draft: await rewind(change.path, base), change });
    }
  }
  return [...reverts.values()];
}

/** Describes a write as a change in a record. Its content has only a hash until `carryOut` stores the bytes. */
export function toChange(tree: LiveTree, { path, from, to }: Write): Change {
  // A file keeps its owner and group, and a new one gets those of the folder around it.
  const { uid, gid } = lstatSync(tree.locate(from ? path : parentOf(tree.brokenParent(path) ?? path)));
  const toEntry = (version: Version | undefined): Recorded | undefined => {
    if (!version || version.type === 'special') return undefined;
    const content = version.content && { hash: version.content.hash, pack: '', offset: 0, size: 0 };
    return { path, type: version.type, mode: version.mode, uid, gid, content, stamp: '', inode: 0, bornMs: 0 };
  };
  return { path, before: toEntry(from), after: toEntry(to) };
}

export async function carryOut(
  home: Home,
  job: string,
  tree: LiveTree,
  writes: Write[],
  scratch: string,
  beforeWriting?: () => void,
): Promise<void> {
  const { draft } = readReview(home, job);
  const id = applyId(draft, listApplies(home, draft).length);
  const record = join(scratch, 'record');
  const changes = writes.map((write) => toChange(tree, write));
  const saveSide = async (side: 'before' | 'after', end: 'from' | 'to'): Promise<Snapshot> => {
    const folder = join(record, side);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const packs = new Packs(folder, scratch);
    for (const [index, write] of writes.entries()) {
      const [entry, bytes] = [changes[index]?.[side], write[end]?.read()];
      if (entry?.content && bytes) entry.content = packs.add([bytes], bytes.length);
      await packs.catchUp();
    }
    await packs.close();
    const facts = { workspace: tree.workspace, endedMs: Date.now(), packs: packs.use };
    writeFileSync(join(folder, FACTS_FILE), JSON.stringify(facts), { flush: true });
    return { ...facts, folder };
  };
  const snapshots = { before: await saveSide('before', 'from'), after: await saveSide('after', 'to') };
  mkdirSync(join(record, 'report'));
  await saveReport(join(record, 'report'), snapshots, { changes, gaps: [] });
  writeFileSync(join(record, JOB_FILE), job);
  // The record appears whole and marked as unfinished, so a kill at any later moment is noticed.
  writeFileSync(join(record, basename(undoMarker(home, id))), '');
  await applyUndo(home, id, 'redo', {}, () => {
    beforeWriting?.();
    renameSync(record, recordFolder(home, id));
  });
}
