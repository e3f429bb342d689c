// A copy is recorded like a workspace, except that git is never asked about it: its `.git` is the job's to rewrite.
import { chmodSync, statSync } from 'node:fs';
import { Git } from '../changes/git.js';
import type { Snapshot } from '../changes/manifest.js';
import { writeSnapshot } from '../changes/snapshot.js';
import { type Survey, Surveyor, type SurveyRequest } from '../changes/survey.js';
import { FolderChecker } from '../changes/uncovered.js';
import { walkWorkspace } from '../changes/walk.js';

/**
 * A survey without the state of the owner's repositories, which is not the job's doing. It leaves in `scratch` a folder
 * for each one that it asked git about. Those are slow to remove, so they stay until `scratch` goes.
 */
export function surveyForCopy(scratch: string, request: Omit<SurveyRequest, 'nested'>): Promise<Survey> {
  return new Surveyor(Git.create(scratch), { ...request, nested: true, withoutState: true }).run();
}

export function snapshotCopy(
  target: { folder: string; pool: string },
  files: string,
  survey: Survey,
  base?: Snapshot,
): Promise<void> {
  // Every file of a new copy has only just been written. Its filesystem's own clock tells which cannot change unnoticed,
  // or all would be read again after the job. Setting a folder's mode stamps it by that clock.
  chmodSync(target.folder, 0o700);
  const settledMs = statSync(target.folder).ctimeMs;
  const source = { workspace: files, survey, settledMs, checker: new FolderChecker(files, base?.endedMs) };
  return writeSnapshot(target, source, base, (cursor) =>
    walkWorkspace({ workspace: files, ...survey, before: base && ((path) => cursor.seek(path)) }),
  );
}
