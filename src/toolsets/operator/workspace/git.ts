// Reads a repository under the path policy: git is first asked for names, and shows only the files that pass.

import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { BridgeError } from '../../../core/base/errors.js';
import { isWithin } from '../../../core/base/paths.js';
import { clip } from '../../../core/base/text/code-points.js';
import { MIB } from '../../../core/base/text/sizes.js';
import { gitLaunch } from '../../../core/os/git.js';
import { readingSettings } from '../../../core/os/git-reading.js';
import { runProgram } from '../../../core/os/run.js';
import type { Operator } from '../operator.js';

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

export async function gitDiff(
  operator: Operator,
  args: { workdir: string; pathspec: string | null; stat: boolean },
): Promise<GitReply> {
  const { git, folder } = await openRepository(operator, args.workdir);
  const diff = [...DIFF, '--ignore-submodules=dirty'];
  const names = splitNames(await git(...diff, '--name-only', '-z', '--', args.pathspec || '.'));
  const shown = names.filter((name) => {
    const path = join(folder, name);
    return !operator.access.hides(path, false) && (lstatSync(path, { throwIfNoEntry: false })?.nlink ?? 1) === 1;
  });
  const literal = shown.slice(0, MAX_DIFF_FILES).map((name) => `:(literal)${name}`);
  const text = shown.length > 0 ? await git(...diff, ...(args.stat ? ['--stat'] : []), '--', ...literal) : '';
  return reply(operator, text ?? gitFailed(), names.length - shown.length, shown.length > MAX_DIFF_FILES);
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
