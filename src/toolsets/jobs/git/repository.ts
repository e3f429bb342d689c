// The repository of a workspace, as `git_read` may see it. A draft's copy never gets here.
import { join, resolve } from 'node:path';
import { BridgeError } from '../../../core/base/errors.js';
import { holdsUserHome, realPath } from '../../../core/base/paths.js';
import { MIB } from '../../../core/base/text/sizes.js';
import { gitLaunch } from '../../../core/os/git.js';
import { readingSettings } from '../../../core/os/git-reading.js';
import { type CutResult, runCut } from '../../../core/os/run.js';
import { toRaw } from '../../../core/workspace/changes/names.js';
import { belongsToTop } from '../../../core/workspace/changes/repository.js';
import type { Place } from '../files/place.js';

type Options = { input?: Uint8Array; maxBytes?: number };

export type Repository = {
  place: Place;
  top: string;
  /** The path from the repository's top folder to the workspace: empty, or ending in a slash. */
  prefix: string;
  /** Runs git in the workspace. Its complaints are never passed on, since they can quote any file. */
  run(args: string[], options?: Options): Promise<CutResult>;
};

/** The owner's settings must change neither what is compared, nor which renames are found, nor the index. */
const SETTINGS = {
  'diff.renameLimit': '1000',
  'diff.autoRefreshIndex': 'false',
  'diff.relative': 'false',
  'log.follow': 'false',
};

export const PLAIN_DIFF = [
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
  '--submodule=short',
  '--ignore-submodules=dirty',
];

export async function openRepository(place: Place): Promise<Repository> {
  const { workspace: cwd, deadline } = place;
  const settings = { ...(await readingSettings(cwd)), ...SETTINGS };
  const run: Repository['run'] = (args, { input, maxBytes = 32 * MIB } = {}) =>
    runCut({ ...gitLaunch(args, settings), cwd }, { input, maxBytes, deadline });
  const places = ['--show-toplevel', '--show-prefix', '--absolute-git-dir', '--git-common-dir'];
  const [{ exitCode, stdout }, worktree] = await Promise.all([
    run(['rev-parse', ...places]),
    run(['config', 'core.worktree']),
  ]);
  const [top = '', prefix = '', own = '', shared = ''] = stdout.split('\n');
  // A repository that spans the whole home is not this project's.
  if (exitCode !== 0 || resolve(top, prefix) !== cwd || holdsUserHome(top)) {
    const message = 'The workspace is not in a git repository of its own that git can open.';
    throw new BridgeError('invalid_argument', message, "Pass a repository's folder as workspace, or use files_list.");
  }
  const common = resolve(cwd, shared);
  if (place.isPrivate(realPath(join(common, 'objects')))) {
    const message = "The workspace's repository is kept in a protected folder.";
    throw new BridgeError('policy_denied', message, 'Use files_list and files_read.');
  }
  const folders = { top: toRaw(top), own: toRaw(own), common: toRaw(common) };
  if (!belongsToTop(folders, toRaw(worktree.stdout.trimEnd()) || undefined)) {
    const message = "The workspace's .git leads to a repository elsewhere, of which it is no worktree or submodule.";
    const action =
      'Use files_list and files_read. If .git is a file and is right, the owner can set core.worktree there.';
    throw new BridgeError('policy_denied', message, action);
  }
  return { place, top, prefix, run };
}

/** All that git prints, where a part would not do. */
export async function whole(repository: Repository, args: string[], options?: Options): Promise<string> {
  const { exitCode, stdout, cut } = await repository.run(args, options);
  if (cut) throw new BridgeError('limit_exceeded', `git ${args[0]} printed too much.`, 'Ask about a smaller path.');
  return exitCode === 0 ? stdout : gitFailed(args);
}

/** The start of what git prints, which is more than a page if anything was left out. */
export async function start(repository: Repository, args: string[]): Promise<string> {
  const { exitCode, stdout, cut } = await repository.run(args, { maxBytes: MIB });
  return cut || exitCode === 0 ? stdout : gitFailed(args);
}

/** The id of the commit that `name` stands for. A blob or a tree is none, so it cannot be shown without its path. */
export async function findCommit(repository: Repository, name: string): Promise<string | undefined> {
  // `^{/text}` would search the messages of commits that lie outside the workspace.
  if (!/^[^-^:\s\0][^:\s\0]{0,199}$/.test(name) || name.includes('^{/')) return undefined;
  const { exitCode, stdout } = await repository.run(['rev-parse', '--quiet', '--verify', `${name}^{commit}`]);
  return exitCode === 0 ? /^[\da-f]+(?=\n$)/.exec(stdout)?.[0] : undefined;
}

export async function requireCommit(repository: Repository, name: string): Promise<string> {
  const commit = await findCommit(repository, name);
  if (commit) return commit;
  const action = 'Pass a branch, a tag or an id from log. A file goes in path, and only log and diff take A..B.';
  throw new BridgeError('not_found', 'revision names no commit.', action);
}

export function literal(path: string): string {
  return path === '' ? '.' : `:(literal)${path}`;
}

function gitFailed([command]: string[]): never {
  const action =
    'Check that the path and its lines exist at that revision, outside any submodule, and that the sides of A...B share a commit.';
  throw new BridgeError('unavailable', `git ${command} failed.`, action);
}
