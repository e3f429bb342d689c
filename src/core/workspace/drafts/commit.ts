import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BridgeError } from '../../base/errors.js';
import { oneLine } from '../../base/text/terminal.js';
import { quoteForGit, toRaw } from '../changes/names.js';
import type { CommitPlan, Files } from './commit-plan.js';
import { gitModeOf } from './git-files.js';
import type { OwnerGit } from './owner-git.js';

const CARRIED_MESSAGE = 'Add the uncommitted work that the next commit builds on';

/** Returns the commit, or undefined if git has the edits already. Each step can be repeated after a kill. */
export async function writeCommit(plan: CommitPlan, scratch: string): Promise<string | undefined> {
  const { git, branch, parent } = plan;
  const start = await commitFiles(git, parent, plan.carried, CARRIED_MESSAGE, scratch);
  const commit = await commitFiles(git, start, plan.committed, plan.message, scratch);
  await stage(git, plan.staged, scratch);
  if (!commit || commit === parent) return undefined;
  const ref = branch === undefined ? 'HEAD' : `refs/heads/${branch}`;
  const existing = branch === undefined ? undefined : await git.resolve(ref);
  if (existing) {
    if ((await git.resolve(`${existing}^{tree}`)) === (await git.resolve(`${commit}^{tree}`))) return existing;
    throw new BridgeError(
      'conflict',
      `Nothing was changed: the branch ${oneLine(branch ?? '')} exists.`,
      'Choose another name.',
    );
  }
  // The last argument has git refuse if the ref has moved meanwhile.
  await git.run(['update-ref', '-m', 'bridge: apply a draft', ref, commit, (branch === undefined && parent) || '']);
  return commit;
}

/** Returns `parent` itself if the files change nothing in it. */
async function commitFiles(
  git: OwnerGit,
  parent: string | undefined,
  files: Files,
  message: string,
  scratch: string,
): Promise<string | undefined> {
  if (files.size === 0) return parent;
  const index = join(scratch, 'index');
  await git.run(['read-tree', parent ?? '--empty'], { index });
  await stage(git, files, scratch, index);
  const tree = (await git.run(['write-tree'], { index })).trim();
  if (parent && tree === (await git.resolve(`${parent}^{tree}`))) return parent;
  const args = ['commit-tree', '--no-gpg-sign', tree, ...(parent ? ['-p', parent] : [])];
  return (await git.run(args, { input: toRaw(`${message.trim()}\n`) })).trim();
}

async function stage(git: OwnerGit, files: Files, scratch: string, index?: string): Promise<void> {
  const removed = [...files].flatMap(([path, version]) => (version ? [] : `${path}\0`));
  if (removed.length > 0)
    await git.run(['update-index', '--force-remove', '-z', '--stdin'], { index, input: removed.join('') });
  const present = [...files].flatMap(([path, version]) => (version ? { path, version } : []));
  if (present.length === 0) return;
  const sources = present.map(({ version }, number) => {
    const file = join(scratch, `blob-${number}`);
    writeFileSync(file, version.read());
    return `${quoteForGit(toRaw(file))}\n`;
  });
  const ids = (
    await git.run(['hash-object', '-w', '--no-filters', '--stdin-paths'], { input: sources.join('') })
  ).split('\n');
  const input = present.map(({ path, version }, number) => `${gitModeOf(version)} ${ids[number]}\t${path}\0`).join('');
  await git.run(['update-index', '-z', '--index-info'], { index, input });
}
