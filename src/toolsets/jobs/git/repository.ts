// The repository of a workspace, as `git_read` may see it. A draft's copy never gets here.
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { BridgeError } from '../../../core/base/errors.js';
import { isWithin, realPath } from '../../../core/base/paths.js';
import { MIB } from '../../../core/base/text/sizes.js';
import { gitLaunch } from '../../../core/os/git.js';
import { readingSettings } from '../../../core/os/git-reading.js';
import { type CutResult, runCut } from '../../../core/os/run-cut.js';
import type { Place } from '../files/place.js';

type Options = { input?: Uint8Array; maxBytes?: number };

export type Repository = {
  place: Place;
  /** The path from the repository's top folder to the workspace: empty, or ending in a slash. */
  prefix: string;
  /** Runs git in the workspace. Its complaints are never passed on, since they can quote any file. */
  run(args: string[], options?: Options): Promise<CutResult>;
};

/** The owner's settings must change neither what is compared nor the index. */
const SETTINGS = { 'diff.autoRefreshIndex': 'false', 'diff.relative': 'false', 'log.follow': 'false' };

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
  const { exitCode, stdout } = await run(['rev-parse', '--show-toplevel', '--show-prefix', '--git-path', 'objects']);
  const [top = '', prefix = '', objects = ''] = stdout.split('\n');
  // A repository that spans the whole home is not this project's.
  if (exitCode !== 0 || resolve(top, prefix) !== cwd || isWithin(top, realPath(homedir()))) {
    const message = 'The workspace is not in a git repository of its own that git can open.';
    throw new BridgeError('invalid_argument', message, "Pass a repository's folder as workspace, or use files_list.");
  }
  if (place.isPrivate(realPath(resolve(cwd, objects)))) {
    const message = "The workspace's repository is kept in a protected folder.";
    throw new BridgeError('policy_denied', message, 'Use files_list and files_read.');
  }
  return { place, prefix, run };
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
  if (!/^[^-^:\s\0][^:\s\0]{0,199}$/.test(name)) return undefined;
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
  const action = 'Check that path is tracked at that revision. Otherwise the owner can try git there.';
  throw new BridgeError('unavailable', `git ${command} failed.`, action);
}
