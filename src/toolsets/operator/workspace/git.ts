// Reads a repository under the path policy: git is first asked for names, and shows only the files that pass.

import { lstatSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { attempt } from '../../../core/base/attempt.js';
import { BridgeError } from '../../../core/base/errors.js';
import { isWithin } from '../../../core/base/paths.js';
import { clip } from '../../../core/base/text/code-points.js';
import { patchOfNewFile, showName } from '../../../core/base/text/git-patch.js';
import { MIB } from '../../../core/base/text/sizes.js';
import { readFound } from '../../../core/os/files/walk.js';
import { gitLaunch } from '../../../core/os/git.js';
import { readingSettings } from '../../../core/os/git-reading.js';
import { runProgram } from '../../../core/os/run.js';
import type { Operator } from '../operator.js';
import { holding } from './files.js';

export type RepoStatus = { is_git_repo: boolean; clean: boolean | null; branch: string | null };

/** Gives git's output, or undefined if it fails. */
export type Git = (...args: string[]) => Promise<string | undefined>;

type GitReply = { returncode: number; stdout: string; stderr: string; hidden_count: number; truncated: boolean };

const MAX_OUTPUT_CHARS = 30_000;
const MAX_DIFF_FILES = 500;
const LIMITS = { timeoutMs: 60_000, maxBytes: 32 * MIB };
const STATUS = ['status', '--porcelain=v1', '-z', '--no-renames', '--ignore-submodules=dirty', '--', '.'];
const DIFF = [
  'diff',
  '--relative',
  '--no-renames',
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
  '--submodule=short',
];

export async function gitStatus(operator: Operator, workdir: string): Promise<GitReply> {
  const { git, top } = await openRepository(operator, workdir);
  const entries = splitNames(await git(...STATUS));
  const shown = entries.filter((entry) => !operator.access.hides(join(top, entry.slice(3)), entry.endsWith('/')));
  return reply(operator, shown.map((entry) => `${entry}\n`).join(''), entries.length - shown.length, false);
}

/** The working files against the last commit, so staged changes count, followed by the files that git does not know. */
export async function gitDiff(
  operator: Operator,
  args: { workdir: string; pathspec: string | null; stat: boolean },
): Promise<GitReply> {
  const { git, folder } = await openRepository(operator, args.workdir);
  const diff = [...DIFF, '--ignore-submodules=dirty', await lastCommit(git)];
  const selection = ['-z', '--', args.pathspec || '.'];
  const changed = splitNames(await git(...diff, '--name-only', ...selection));
  const others = splitNames(await git('ls-files', '--others', '--exclude-standard', ...selection));
  // Unlike the diff, this list follows a pathspec out of the folder.
  const added = others.filter((name) => isWithin(folder, join(folder, name)));
  const isHidden = (name: string): boolean => {
    const path = join(folder, name);
    const stats = attempt(() => lstatSync(path));
    return operator.access.hides(path, name.endsWith('/')) || Boolean(stats?.isFile() && stats.nlink > 1);
  };
  const hidden = new Set([...changed, ...added].filter(isHidden));
  const [tracked, untracked] = [changed.filter((name) => !hidden.has(name)), added.filter((name) => !hidden.has(name))];

  const shown = tracked.slice(0, MAX_DIFF_FILES);
  // A path also selects what lies below it, and a file may have become a folder.
  const paths = shown.flatMap((name) => {
    const below = [...hidden].filter((other) => other.startsWith(`${name}/`));
    return [`:(literal)${name}`, ...below.map((other) => `:(exclude,literal)${other}`)];
  });
  let text =
    shown.length > 0 ? ((await git(...diff, ...(args.stat ? ['--stat'] : []), '--', ...paths)) ?? gitFailed()) : '';
  let count = shown.length;
  for (const name of untracked) {
    if (count >= MAX_DIFF_FILES || text.length > MAX_OUTPUT_CHARS) break;
    const content = await readNew(operator, join(folder, name));
    text += args.stat ? statOfNewFile(name, content) : patchOfNewFile(name, content);
    count++;
  }
  return reply(operator, text, hidden.size, count < tracked.length + untracked.length);
}

/** Before the first commit, the empty tree stands in for it. */
async function lastCommit(git: Git): Promise<string> {
  const id =
    (await git('rev-parse', '--quiet', '--verify', 'HEAD')) ?? (await git('hash-object', '-t', 'tree', '--stdin'));
  return id?.trim() ?? gitFailed();
}

/** It is masked here, since a patch's plus signs would hide a secret of several lines from the mask. */
async function readNew(operator: Operator, path: string): Promise<string | undefined> {
  const name = basename(path);
  const read = holding(dirname(path), async (folder) => readFound({ relative: name, path: `${folder.path}/${name}` }));
  const bytes = await read.catch(() => undefined);
  return bytes && operator.mask(bytes.toString());
}

function statOfNewFile(name: string, text: string | undefined): string {
  const lines = text === undefined || text.includes('\0') ? '' : `${text.match(/[^\n]*\n|[^\n]+/g)?.length ?? 0} `;
  return ` ${showName(name)} | ${lines}(new)\n`;
}

export async function repoStatus(git: Git): Promise<RepoStatus> {
  const status = await git(...STATUS);
  if (status === undefined) return { is_git_repo: false, clean: null, branch: null };
  return { is_git_repo: true, clean: status === '', branch: (await git('branch', '--show-current'))?.trim() || null };
}

/** A repository's own config can name programs, which reading it must not start. */
export async function gitIn(cwd: string): Promise<Git> {
  const settings = await readingSettings(cwd);
  return async (...words) => {
    const { file, args, env } = gitLaunch(words, settings);
    const { exitCode, stdout } = await runProgram(file, args, { cwd, env, ...LIMITS });
    return exitCode === 0 ? stdout.toString() : undefined;
  };
}

export function splitNames(output: string | undefined): string[] {
  return (output ?? gitFailed()).split('\0').filter(Boolean);
}

async function openRepository(operator: Operator, workdir: string) {
  const folder = operator.access.forRunning(workdir, 'allowed');
  const git = await gitIn(folder);
  const top = (await git('rev-parse', '--show-toplevel'))?.replace(/\n$/, '');
  if (top !== undefined && isWithin(top, folder)) return { git, folder, top };
  throw new BridgeError('invalid_argument', 'workdir is not in a git working tree.', 'Name a folder of a repository.');
}

function reply(operator: Operator, text: string, hidden_count: number, cut: boolean): GitReply {
  const masked = operator.mask(text);
  const stdout = clip(masked, MAX_OUTPUT_CHARS);
  return { returncode: 0, stdout, stderr: '', hidden_count, truncated: cut || stdout !== masked };
}

function gitFailed(): never {
  throw new BridgeError('unavailable', 'git could not read the repository.', 'Check that pathspec lies in workdir.');
}
