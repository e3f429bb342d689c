import { chmodSync, existsSync, linkSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { BridgeError, toBridgeError } from '../../base/errors.js';
import type { Home } from '../../base/home.js';
import { isWithin } from '../../base/paths.js';
import { type Change, compareSnapshots, type Gap } from '../changes/compare.js';
import { unlessOutOfReach } from '../changes/entry.js';
import { ensurePart, poolFolder, recordFolder } from '../changes/layout.js';
import { openSnapshot, outlineOf, type Snapshot } from '../changes/manifest.js';
import { toRaw, toText } from '../changes/names.js';
import { readComparison, saveReport } from '../changes/report.js';
import { readSummary } from '../changes/saved.js';
import { type ChangeSummary, listOf } from '../changes/summary.js';
import { FolderChecker } from '../changes/uncovered.js';
import type { Protection } from '../protection.js';
import { foldCaches } from './caches.js';
import { compileOffLimits } from './choice.js';
import { type Copy, type CopyMount, locateDraft, REVIEW_FILE, type Review, readCopy } from './layout.js';
import { findNotes } from './notes.js';
import { snapshotCopy, surveyForCopy } from './snapshots.js';

export type RecordRequest = {
  draft: string;
  job: string;
  protection: Protection;
  /** The folder in which the sandbox keeps what was written to an overlay. */
  upperOf: (overlay: CopyMount) => string;
};

/**
 * Records how the copy differs from its merge base, as the changes of `job`. Call it only once nothing runs in the
 * sandbox. A repeat returns the first summary.
 */
export async function recordDraft(home: Home, request: RecordRequest): Promise<ChangeSummary> {
  try {
    await ensurePart(home, request.job, 'report', (report) => writeDraftReport(home, request, report));
    return readSummary(home, request.job);
  } catch (error) {
    throw toBridgeError(error);
  }
}

async function writeDraftReport(home: Home, request: RecordRequest, report: string): Promise<void> {
  const { draft, protection, upperOf } = request;
  const copy = readCopy(home, draft);
  if (!copy) throw new BridgeError('not_found', `The copy of draft ${draft} is gone.`, 'Start a new draft.');
  const { workspace, head } = copy;
  const { folder, files, base } = locateDraft(home, draft);
  const before = openSnapshot(base);
  const scratch = mkdtempSync(join(folder, 'after-'));
  try {
    // The job may have closed the folder. It cannot have replaced it, since it saw it as a mount point.
    chmodSync(files, 0o700);
    const survey = await surveyForCopy(scratch, { workspace, copy: files, before: outlineOf(before) });
    await snapshotCopy({ folder: scratch, pool: poolFolder(home) }, files, survey, before);
    const snapshots = { before, after: openSnapshot(scratch) };
    const { changes, gaps: found } = compareSnapshots(before, snapshots.after);
    const gaps = withOverlays(found, copy, upperOf);
    const isOffLimits = compileOffLimits(workspace, protection);
    for (const change of changes) change.protected = isOffLimits(change);
    keepContent(report, changes, snapshots);
    await saveReport(report, snapshots, { changes, gaps });
    const notes = findNotes(changes, report, copy.hooks);
    const review: Review = { draft, workspace, head, notes, notApplied: listNotApplied(changes, gaps) };
    writeFileSync(join(report, REVIEW_FILE), JSON.stringify(review), { mode: 0o600, flush: true });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** In the copy an overlaid folder is an empty mount point, so what the job did there shows only in the upper layer. */
function withOverlays(gaps: Gap[], { workspace, mounts }: Copy, upperOf: RecordRequest['upperOf']): Gap[] {
  const byPath = new Map(gaps.map((gap) => [gap.path, gap]));
  for (const mount of mounts) {
    const { kind, target } = mount;
    if (kind !== 'overlay' || !isWithin(workspace, target) || target.endsWith('/.git/objects')) continue;
    const upper = upperOf(mount);
    if (!existsSync(upper) || unlessOutOfReach(() => readdirSync(upper).length === 0, false)) continue;
    const [path, name] = [toRaw(relative(workspace, target)), toRaw(basename(upper))];
    const written = new FolderChecker(dirname(upper), 0)
      .check(name)
      .written?.map((file) => path + file.slice(name.length));
    byPath.set(path, { path, reason: 'ignored', change: 'changed', written });
  }
  return [...byPath.values()];
}

/** The report holds both sides of each change, so that an apply reads nothing else. */
function keepContent(report: string, changes: Change[], snapshots: Record<'before' | 'after', Snapshot>): void {
  for (const side of ['before', 'after'] as const) {
    for (const pack of new Set(changes.flatMap((change) => change[side]?.content?.pack ?? []))) {
      if (!existsSync(join(report, pack))) linkSync(join(snapshots[side].folder, pack), join(report, pack));
    }
  }
}

/** Frees what `keepContent` kept. The job's diff can still be read, but it can no longer be applied. */
export function dropContent(home: Home, job: string): void {
  const report = join(recordFolder(home, job), 'report');
  if (!existsSync(report)) return;
  const { changes } = readComparison(home, job);
  const packs = changes.flatMap(({ before, after }) => [before, after].flatMap((side) => side?.content?.pack ?? []));
  for (const pack of new Set(packs)) rmSync(join(report, pack), { force: true });
}

function listNotApplied(changes: Change[], gaps: Gap[]): Review['notApplied'] {
  const touched = listOf([], gaps).not_covered.filter(({ change }) => change);
  return [
    ...changes
      .filter((change) => change.protected)
      .map(({ path }) => ({ path: toText(path), reason: 'protected' as const })),
    ...foldCaches(touched.map(({ path, reason, written }) => ({ path, reason, written }))),
  ];
}
