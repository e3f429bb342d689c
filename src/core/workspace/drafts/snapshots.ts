// A copy is recorded like a workspace, except that git is never asked about it: its `.git` is the job's to rewrite.
import { chmodSync, statSync } from 'node:fs';
import { removeSandboxFolder } from '../../os/sandbox/folder.js';
import { Git } from '../changes/git.js';
import type { Snapshot } from '../changes/manifest.js';
import { writeSnapshot } from '../changes/snapshot.js';
import { type Survey, Surveyor, type SurveyRequest } from '../changes/survey.js';
import { FolderChecker } from '../changes/uncovered.js';
import { walkWorkspace } from '../changes/walk.js';

/** Gives `work` a survey without the state of the owner's repositories, which is not the job's doing. */
export async function withSurvey<T>(
  scratch: string,
  request: Omit<SurveyRequest, 'nested'>,
  work: (survey: Survey) => Promise<T>,
): Promise<T> {
  const git = Git.create(scratch);
  const survey = await new Surveyor(git, { ...request, nested: true }).run();
  const repositories = new Map([...survey.repositories.keys()].map((path) => [path, {}]));
  // The survey leaves a folder for each of the workspace's, which are slow to remove. Leftovers go with `scratch`.
  const removed = removeSandboxFolder(git.folder).catch(() => {});
  return work({ ...survey, repositories }).finally(() => removed);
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
