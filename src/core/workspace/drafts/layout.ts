// A draft's folder holds its copy and the merge base. Each of its jobs leaves a record that needs neither.
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { BridgeError } from '../../base/errors.js';
import type { Home } from '../../base/home.js';
import type { SkipReason } from '../changes/entry.js';
import { findPart, recordFolder } from '../changes/layout.js';
import type { Note } from './notes.js';

/** Shows the host's `source` to the job at `target`. What it writes to an overlay does not reach the source. */
export type CopyMount = { kind: 'copy' | 'overlay'; source: string; target: string };

export type Copy = {
  /** The real path of the owner's folder, which is also where the job sees the copy. */
  workspace: string;
  mounts: CopyMount[];
  /** Protected paths of the host that an overlay would show. The sandbox must cover them. */
  hidden: string[];
  /** What the copy lacks because it is protected or unreadable, from the workspace down. */
  leftOut: string[];
  /** The commit that was checked out, if there was one. */
  head?: string;
  /** The folder that `core.hooksPath` names, from the workspace down. */
  hooks?: string;
};

/** What the owner should know beside the diff. Paths are as the job made them: escape them for a terminal. */
export type Review = Pick<Copy, 'workspace' | 'head'> & {
  draft: string;
  notes: Note[];
  /** What the job changed and no apply will write. `written` names the first files in such a folder. */
  notApplied: { path: string; reason: SkipReason | 'protected'; written?: string[] }[];
};

export const REVIEW_FILE = 'review.json';

export function draftsFolder(home: Home): string {
  return join(home.state, 'drafts');
}

export function locateDraft(home: Home, draft: string): Record<'folder' | 'files' | 'base' | 'facts', string> {
  // A draft is named like a record, and `recordFolder` refuses any other name.
  const folder = join(draftsFolder(home), basename(recordFolder(home, draft)));
  return { folder, files: join(folder, 'files'), base: join(folder, 'base'), facts: join(folder, 'copy.json') };
}

/** The facts are written last, so a copy that has them is whole. */
export function readCopy(home: Home, draft: string): Copy | undefined {
  const { facts } = locateDraft(home, draft);
  return existsSync(facts) ? JSON.parse(readFileSync(facts, 'utf8')) : undefined;
}

export function readReview(home: Home, job: string): Review {
  const file = join(findPart(home, job, 'report'), REVIEW_FILE);
  if (existsSync(file)) return JSON.parse(readFileSync(file, 'utf8'));
  throw new BridgeError('invalid_argument', `Job ${job} is not a draft.`, 'It worked in the workspace itself.');
}
