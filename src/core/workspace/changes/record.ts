import { accessSync, constants, existsSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../base/attempt.js';
import { BridgeError, systemCode } from '../../base/errors.js';
import type { Home } from '../../base/home.js';
import { realPath } from '../../base/paths.js';
import type { Protection } from '../protection.js';
import { findLatest, forgetDeadLinks, setLatest, trimSpent } from './latest.js';
import { ensurePart, findPart, poolFolder, recordFolder, undoMarker } from './layout.js';
import { openSnapshot } from './manifest.js';
import { freeUnusedPacks } from './packs.js';
import { writeReport } from './report.js';
import { readSummary } from './saved.js';
import { snapshotAfter, snapshotBefore } from './snapshot.js';
import type { ChangeSummary } from './summary.js';

/** Records the workspace as the job will find it. Once that has succeeded, a repeat keeps the first record. */
export async function recordBefore(home: Home, id: string, workspace: string): Promise<void> {
  const real = resolveWorkspace(workspace);
  const folder = await ensurePart(home, id, 'before', (draft) =>
    snapshotBefore({ folder: draft, pool: poolFolder(home) }, real, findLatest(home, real)),
  );
  setLatest(home, openSnapshot(folder));
}

/** Records the workspace as the job left it, and what differs. A repeat returns the first summary. */
export async function recordAfter(home: Home, id: string, protection: Protection): Promise<ChangeSummary> {
  const before = openSnapshot(findPart(home, id, 'before'));
  const folder = await ensurePart(home, id, 'after', (draft) => {
    verifyNotRedirected(before.workspace);
    return snapshotAfter({ folder: draft, pool: poolFolder(home) }, before);
  });
  const after = openSnapshot(folder);
  await ensurePart(home, id, 'report', (draft) => writeReport(draft, { before, after }, protection));
  setLatest(home, after);
  trimSpent(before);
  return readSummary(home, id);
}

/** Deletes a record and frees the disk that only it used. Returns false, and keeps it, while its undo is unfinished. */
export function forgetRecord(home: Home, id: string): boolean {
  return forgetRecords(home, [id]).length > 0;
}

/** As `forgetRecord`, for many jobs. Returns the ids that have no record afterwards. */
export function forgetRecords(home: Home, ids: string[]): string[] {
  const gone = ids.filter((id) => deleteRecord(home, id));
  forgetDeadLinks(home);
  freeUnusedPacks(poolFolder(home));
  return gone;
}

function deleteRecord(home: Home, id: string): boolean {
  const folder = recordFolder(home, id);
  const [report, isUndoing] = [join(folder, 'report'), (): boolean => existsSync(undoMarker(home, id))];
  if (isUndoing()) return false;
  // The report goes first, since no undo can start without it, and in one step, so that a kill cannot leave half of it.
  attempt(() => renameSync(report, `${report}-deleted`));
  // An undo that has just started keeps its content.
  if (isUndoing()) return false;
  rmSync(folder, { recursive: true, force: true });
  return true;
}

export function verifyNotRedirected(workspace: string): void {
  if (realPath(workspace) === workspace) return;
  const message = `The workspace ${workspace} now leads through a symlink to another place.`;
  throw new BridgeError('conflict', message, 'Put the folder back where it was, then try again.');
}

export function resolveWorkspace(workspace: string): string {
  try {
    // With the trailing dot, this fails unless the path is a folder that we may enter.
    accessSync(`${workspace}/.`, constants.R_OK);
    return realpathSync.native(workspace);
  } catch (error) {
    const message = `The workspace ${workspace} cannot be recorded (${systemCode(error)}).`;
    throw new BridgeError('unavailable', message, 'Check that it is a folder that you can read.', { cause: error });
  }
}
