// A commit holds the draft's edits and nothing else. They are merged into what git has, not taken from the working
// folder, where they lie mixed with the owner's uncommitted work.
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { BridgeError } from '../../base/errors.js';
import { oneLine } from '../../base/text/terminal.js';
import { sameState } from '../changes/entry.js';
import { ancestorsOf, childOf, type RawPath, toBytes, toRaw, toText } from '../changes/names.js';
import type { Repository } from '../changes/repository.js';
import { findRepository } from '../changes/survey.js';
import type { Conflict } from './conflicts.js';
import { readBlobs, readConversions } from './git-files.js';
import type { Review } from './layout.js';
import { mergeVersions } from './merge.js';
import { OwnerGit } from './owner-git.js';
import type { Version } from './version.js';

/** With `branch`, the commit goes on a new branch of that name, and the working folder is left alone. */
export type CommitRequest = { message: string; branch?: string };

export type Edit = { path: RawPath; base: Version | undefined; draft: Version | undefined };

/** By path from the top of the repository. Undefined removes the file. */
export type Files = Map<RawPath, Version | undefined>;

export type CommitPlan = CommitRequest & {
  git: OwnerGit;
  parent: string | undefined;
  /** On a branch: the owner's uncommitted files that the edits cannot be parted from. They get a commit of their own. */
  carried: Files;
  committed: Files;
  staged: Files;
  conflicts: Conflict[];
};

const UNDER_WAY = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply'];

/** It writes nothing to the repository. */
export async function planCommit(
  review: Review,
  edits: Edit[],
  request: CommitRequest,
  scratch: string,
): Promise<CommitPlan> {
  const { branch } = request;
  const repository = findRepository(toRaw(review.workspace));
  if (!repository) throw refusal(`${review.workspace} is not in a git repository`, 'Apply it without a commit.');
  const git = await OwnerGit.open(repository.top);
  await verifyReady(git, repository, request);
  // A branch starts where the draft did, so that it is a way out of any conflict with later work.
  const parent = (branch !== undefined && review.head) || (await git.resolve('HEAD'));
  const prefix = relative(repository.top, toRaw(review.workspace));
  const files = edits.filter(({ base, draft }) => base?.content || draft?.content);
  const paths = files.map(({ path }) => childOf(prefix, path));
  const inParent = await readBlobs(git, parent ? await git.list(['ls-tree', '-r', '-z', parent]) : [], paths);
  const inIndex =
    branch === undefined ? await readBlobs(git, await git.list(['ls-files', '--stage', '-z']), paths) : undefined;
  const conversions = await readConversions(git, paths);

  const plan: CommitPlan = {
    ...request,
    git,
    parent,
    carried: new Map(),
    committed: new Map(),
    staged: new Map(),
    conflicts: [],
  };
  const add = async (path: RawPath, edit: Edit): Promise<Conflict['reason'] | undefined> => {
    const isForeign = (folder: RawPath): boolean =>
      inParent.submodules.has(folder) || existsSync(toBytes(join(repository.top, folder, '.git')));
    if (ancestorsOf(path).some(isForeign)) return 'other_repository';
    const convert = conversions.get(path);
    if (!convert) return 'filtered';
    const [base, draft] = [convert(edit.base), convert(edit.draft)];
    const mergeInto = async (owner: Version | undefined): ReturnType<typeof mergeVersions> => {
      // A deletion loses nothing where git never had the file, or has it with only another mode.
      const goes = !draft && (!owner || owner.content?.hash === base?.content?.hash);
      return goes ? undefined : mergeVersions({ base, owner, draft }, scratch);
    };
    const committed = await mergeInto(inParent.files.get(path));
    const staged = inIndex && (await mergeInto(inIndex.files.get(path)));
    if (staged === 'conflict' || (inIndex && committed === 'conflict')) return 'not_committable';
    if (committed === 'conflict') plan.carried.set(path, base);
    plan.committed.set(path, committed === 'conflict' ? draft : committed);
    if (inIndex && !sameState(staged, inIndex.files.get(path))) plan.staged.set(path, staged);
    return undefined;
  };
  for (const edit of files) {
    const reason = await add(childOf(prefix, edit.path), edit);
    if (reason) plan.conflicts.push({ path: toText(edit.path), reason });
  }
  return plan;
}

/** What would stop the commit is found before any file is written. */
async function verifyReady(git: OwnerGit, { own }: Repository, { branch, message }: CommitRequest): Promise<void> {
  if (!message.trim() || message.includes('\0'))
    throw refusal('the commit message is empty or not text', 'Give another.');
  if (!(await git.ask(['var', 'GIT_AUTHOR_IDENT'])) || !(await git.ask(['var', 'GIT_COMMITTER_IDENT']))) {
    throw refusal('git does not know your name and address', 'Set user.name and user.email with `git config`.');
  }
  const has = (name: string): boolean => existsSync(toBytes(join(own, name)));
  if (branch !== undefined) {
    const isValid = !branch.includes('\0') && (await git.ask(['check-ref-format', '--branch', branch])) === branch;
    if (!isValid) throw refusal(`"${oneLine(branch)}" is not a valid branch name`, 'Choose another name.');
    const current = await git.ask(['symbolic-ref', '--quiet', 'HEAD']);
    if (current === `refs/heads/${branch}`)
      throw refusal(`you are on ${oneLine(branch)}`, 'Name a new branch, or pass --commit.');
    // One with this very message is left to `writeCommit`, since it may come from a run that was killed at its end.
    const taken = await git.ask(['for-each-ref', '--format=%(objectname) %(contents)', `refs/heads/${branch}`]);
    if (taken && !taken.endsWith(` ${message.trim()}`))
      throw refusal(`the branch ${oneLine(branch)} exists`, 'Choose another name.');
  } else if (UNDER_WAY.some(has) || (await git.run(['ls-files', '--unmerged']))) {
    throw refusal('a merge or rebase is under way', 'Finish it first, or apply without a commit.');
  } else if (has('index.lock')) {
    throw refusal("git's index is locked", `Wait for git to end, or remove ${toText(join(own, 'index.lock'))}.`);
  }
}

function refusal(cause: string, action: string): BridgeError {
  return new BridgeError('invalid_argument', `Nothing was changed: ${cause}.`, action);
}
