// A copy is recorded like a workspace, except that git is never asked about it: its `.git` is the job's to rewrite.
import { Git } from '../changes/git.js';
import type { Snapshot } from '../changes/manifest.js';
import { writeSnapshot } from '../changes/snapshot.js';
import { type Survey, Surveyor, type SurveyRequest } from '../changes/survey.js';
import { FolderChecker } from '../changes/uncovered.js';
import { walkWorkspace } from '../changes/walk.js';

/** The state of the owner's repositories is dropped, since it is not the job's doing. */
export async function surveyFor(scratch: string, request: Omit<SurveyRequest, 'nested'>): Promise<Survey> {
  const survey = await Git.using(scratch, (git) => new Surveyor(git, { ...request, nested: true }).run());
  return { ...survey, repositories: new Map([...survey.repositories.keys()].map((path) => [path, {}])) };
}

export function snapshotCopy(
  target: { folder: string; pool: string },
  files: string,
  survey: Survey,
  base?: Snapshot,
): Promise<void> {
  const source = { workspace: files, survey, checker: new FolderChecker(files, base?.endedMs) };
  return writeSnapshot(target, source, base, (cursor) =>
    walkWorkspace({ workspace: files, ...survey, before: base && ((path) => cursor.seek(path)) }),
  );
}
