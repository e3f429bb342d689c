import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { BridgeError } from '../../base/errors.js';
import {
  type Content,
  type Entry,
  isGone,
  isUnreadable,
  modeOf,
  NOT_CHECKED,
  type Recorded,
  type Skipped,
  stampOf,
} from './entry.js';
import { Git } from './git.js';
import {
  Cursor,
  ENTRIES_FILE,
  FACTS_FILE,
  outlineOf,
  REPOSITORIES_FILE,
  type Snapshot,
  type SnapshotFacts,
} from './manifest.js';
import { onDisk, type RawPath, toRaw } from './names.js';
import { hashOf, Packs, readLive } from './packs.js';
import { Writer, writeJsonLines } from './streams.js';
import { type Survey, Surveyor, type SurveyRequest } from './survey.js';
import { FolderChecker } from './uncovered.js';
import { type Found, walkWorkspace } from './walk.js';

/** The coarsest file times in use, FAT's, are two seconds apart. */
const TICK_MS = 2100;
const ENTRIES_PER_TURN = 200;

/** The snapshot is written into `folder`, and shares content with every other one through `pool`. */
type Target = { folder: string; pool: string };

/** Records a workspace. Files that have not changed since the `earlier` snapshot are not read again. */
export async function snapshotBefore(target: Target, workspace: string, earlier?: Snapshot): Promise<void> {
  const survey = await surveyWithinLimits(target.folder, { workspace }, (found) => {
    // Count first, so that nothing is copied in vain: on a first snapshot, or if nested repositories could be left out.
    if (!earlier || [...found.repositories.keys()].some(isNested)) countAll(walkWorkspace({ workspace, ...found }));
  });
  const checker = new FolderChecker(workspace);
  await writeSnapshot(target, { workspace, survey, checker }, earlier, () => walkWorkspace({ workspace, ...survey }));
}

export async function snapshotAfter(target: Target, before: Snapshot): Promise<void> {
  const { workspace } = before;
  const checker = new FolderChecker(workspace, before.endedMs);
  if (!statSync(workspace, { throwIfNoEntry: false })) {
    const survey: Survey = { ignored: new Set(), leftOut: new Set(), repositories: new Map() };
    return writeSnapshot(target, { workspace, survey, checker }, before, () => []);
  }
  const walk = (found: Survey, cursor: Cursor): Iterable<Found> =>
    walkWorkspace({ workspace, ...found, before: (path) => cursor.seek(path) });
  const outline = outlineOf(before);
  const survey = await surveyWithinLimits(target.folder, { workspace, before: outline }, (found) => {
    if (![...found.repositories.keys()].some((path) => isNested(path) && !outline.has(path))) return;
    const cursor = new Cursor(before);
    try {
      countAll(walk(found, cursor));
    } finally {
      cursor.close();
    }
  });
  await writeSnapshot(target, { workspace, survey, checker }, before, (cursor) => walk(survey, cursor));
}

/** A workspace that is too large with its nested repositories is recorded without them. */
async function surveyWithinLimits(
  folder: string,
  request: Omit<SurveyRequest, 'nested'>,
  verify: (survey: Survey) => void,
): Promise<Survey> {
  const survey = (nested: boolean): Promise<Survey> =>
    Git.using(folder, (git) => new Surveyor(git, { ...request, nested }).run());
  try {
    const whole = await survey(true);
    verify(whole);
    return whole;
  } catch (error) {
    if (!(error instanceof BridgeError && error.code === 'limit_exceeded')) throw error;
    const reduced = await survey(false);
    if (reduced.leftOut.size === 0) throw error;
    return reduced;
  }
}

function isNested(gitPath: RawPath): boolean {
  return gitPath !== '.git' && !gitPath.startsWith('../');
}

/** Runs a walk to its end, only so that it throws if the workspace is past a limit. */
function countAll(walk: Iterable<Found>): void {
  for (const _ of walk);
}

type Source = {
  workspace: string;
  survey: Survey;
  checker: FolderChecker;
  /** Any write from now on gives a file at least this ctime. */
  settledMs?: number;
};

export async function writeSnapshot(
  { folder, pool }: Target,
  source: Source,
  earlier: Snapshot | undefined,
  find: (cursor: Cursor) => Iterable<Found>,
): Promise<void> {
  const { workspace, survey, settledMs = Date.now() - TICK_MS } = source;
  const cursor = openCursor(earlier);
  const packs = new Packs(folder, pool, earlier);
  const entries = new Writer(join(folder, ENTRIES_FILE));
  try {
    let count = 0;
    for (const found of find(cursor)) {
      const entry =
        found.type === 'skipped'
          ? toSkipped(found, source)
          : toEntry(found, cursor.seek(found.path), { workspace, packs, settledMs });
      if (entry) entries.write(`${JSON.stringify(entry)}\n`);
      if (++count % ENTRIES_PER_TURN === 0) await Promise.all([setImmediate(), packs.catchUp()]);
    }
  } finally {
    cursor.close();
    await packs.close();
    entries.close();
  }
  writeJsonLines(join(folder, REPOSITORIES_FILE), survey.repositories);
  const writer = new Writer(join(folder, FACTS_FILE));
  const facts: SnapshotFacts = { workspace, endedMs: statSync(folder).mtimeMs, packs: packs.use };
  writer.write(toRaw(JSON.stringify(facts)));
  writer.close();
}

/** Another job's snapshot can be pruned at any moment. Once open, it stays readable. */
function openCursor(earlier: Snapshot | undefined): Cursor {
  try {
    return new Cursor(earlier);
  } catch (error) {
    if (isGone(error)) return new Cursor(undefined);
    throw error;
  }
}

function toSkipped({ path, stats, reason }: Found & { type: 'skipped' }, { survey, checker }: Source): Skipped {
  const entry: Skipped = { path, stamp: stats ? stampOf(stats) : NOT_CHECKED, type: 'skipped', reason };
  if (!stats?.isDirectory()) return entry;
  // A repository is compared part by part, since git rewrites some of its files even when it only reads.
  return { ...entry, ...(survey.repositories.has(path) ? { stamp: 'repository' } : checker.check(path)) };
}

type Context = { workspace: string; packs: Packs; settledMs: number };

function toEntry(
  { path, type, stats }: Exclude<Found, { type: 'skipped' }>,
  earlier: Entry | undefined,
  { workspace, packs, settledMs }: Context,
): Entry | undefined {
  const stamp = stampOf(stats);
  const { uid, gid, ino: inode, birthtimeMs: bornMs } = stats;
  const entry: Recorded = { path, stamp, type, mode: modeOf(stats), uid, gid, inode, bornMs };
  if (type === 'directory') return entry;
  try {
    const read = (): Iterable<Buffer> => readLive(onDisk(workspace, path), type, stats.size);
    const known = unchangedContent(earlier, stamp, stats.size, read);
    entry.content = (known && packs.share(known)) ?? packs.add(read(), stats.size);
    if (stats.ctimeMs >= settledMs) entry.racy = true;
    return entry;
  } catch (error) {
    if (isGone(error)) return undefined;
    if (isUnreadable(error)) return { path, stamp, type: 'skipped', reason: 'unreadable' };
    throw error;
  }
}

/** A file that was only touched, or written again with the same bytes, is unchanged too. */
function unchangedContent(
  earlier: Entry | undefined,
  stamp: string,
  size: number,
  read: () => Iterable<Buffer>,
): Content | undefined {
  if (earlier?.type === 'skipped' || earlier?.content?.size !== size) return undefined;
  const isUntouched = earlier.stamp === stamp && !earlier.racy;
  return isUntouched || hashOf(read()) === earlier.content.hash ? earlier.content : undefined;
}
