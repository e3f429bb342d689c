// Works out which of the owner's folders a job needs, in order to run the programs that the owner can run.
import { existsSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { attempt } from '../../base/attempt.js';
import { isWithin, realPath } from '../../base/paths.js';
import { basicEnvironment, type Environment } from '../environment.js';
import { isExecutable } from '../search-path.js';
import { installationAround, TOKEN_FILES } from './installations.js';
import type { Mount, Sandbox } from './sandbox.js';
import { shareOf } from './sandbox.js';
import { shareProblem } from './shares.js';
import { isSystemPath } from './system.js';

export type ToolchainRequest = {
  /** Nothing in it is shared, since the job has its copy. The interpreter of a venv in it is. */
  workspace: string;
  /** Nothing at or below these is shared. It must name the bridge's home. */
  hidden: string[];
  /** Absolute paths of further programs, such as the agent. */
  programs?: string[];
};

type PathTest = (path: string) => boolean;

/** They say where a toolchain lies, or which version to use. Those that name a cache stay out: a job has its own. */
const VARIABLES = [
  'PYENV_ROOT PYENV_VERSION RBENV_ROOT RBENV_VERSION ASDF_DIR ASDF_DATA_DIR VOLTA_HOME',
  'RUSTUP_HOME RUSTUP_TOOLCHAIN GOROOT JAVA_HOME DOTNET_ROOT VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV',
].flatMap((line) => line.split(' '));

/** Thousands of programs whose links stay in the system, and under WSL those of Windows, which cannot run inside. */
const NOT_SEARCHED = /^(\/usr)?\/s?bin$|^\/mnt\/[a-z](\/|$)/;
const MAX_LINKS = 16;

/** The parts of a `Sandbox` that bring in the owner's toolchains. Its `hidden` includes that of the request. */
export function findToolchains(request: ToolchainRequest): Pick<Sandbox, 'mounts' | 'hidden' | 'variables'> {
  const { workspace, hidden, programs = [] } = request;
  const owners = basicEnvironment(VARIABLES);
  const path = [
    ...new Set(
      (process.env.PATH ?? '')
        .split(':')
        .filter(isAbsolute)
        .map((folder) => resolve(folder)),
    ),
  ];

  const [inWorkspace, isKept] = [liesIn([workspace]), liesIn([workspace, ...hidden])];
  const searched = path.filter((folder) => !NOT_SEARCHED.test(folder) && isShareable(folder) && !isKept(folder));
  const venvs = [join(workspace, '.venv/bin'), join(workspace, 'venv/bin'), ...path.filter(inWorkspace)];
  const wanted = [
    ...searched.flatMap((folder) => [folder, ...partsAround(folder), ...linksIn(folder).flatMap(neededBy)]),
    ...[process.execPath, ...programs, ...programs.flatMap(interpreterOf)].flatMap(neededBy),
    // Anyone may have written these links, so they bring in a known kind of installation or nothing.
    ...venvs.flatMap(venvInterpreter),
  ];
  const shared = chooseShares(wanted, isKept);
  const tokens = shared.flatMap((part) => TOKEN_FILES.map((name) => join(part, name))).filter(existsSync);
  const variables: Environment = Object.fromEntries(
    Object.entries(owners).filter(([name]) => VARIABLES.includes(name)),
  );
  if (path.length > 0) variables.PATH = path.join(':');
  return { mounts: shared.map((path) => shareOf(path)), hidden: [...hidden, ...tokens], variables };
}

/** What Node itself needs, which is more than one file if it came with conda or Homebrew. */
export function nodeShares(): Mount[] {
  return chooseShares(neededBy(process.execPath)).map((path) => shareOf(path));
}

/** Leaves out what may not be shared, and what the system or another of the paths shows already. */
function chooseShares(paths: string[], isKept?: PathTest): string[] {
  const allowed = [...new Set(paths)].filter((path) => !isSystemPath(path) && isShareable(path) && !isKept?.(path));
  return allowed.filter((path) => !allowed.some((other) => other !== path && isWithin(other, path)));
}

function isShareable(path: string): boolean {
  return existsSync(path) && !shareProblem(path, homedir());
}

/** By the name as written, or by the real one. */
function liesIn(roots: string[]): PathTest {
  const realRoots = roots.map((root) => realPath(root));
  return (path) => {
    const real = realPath(path);
    return roots.some((root) => isWithin(root, path)) || realRoots.some((root) => isWithin(root, real));
  };
}

/** Each file on the way to a program, with the installation that it belongs to. */
function neededBy(program: string): string[] {
  return waysTo(program).flatMap((file) => [file, ...partsAround(dirname(file))]);
}

function partsAround(folder: string): string[] {
  return isSystemPath(folder) ? [] : [...installationAround(folder), ...venvInterpreter(folder)];
}

function venvInterpreter(bin: string): string[] {
  const settings = join(dirname(bin), 'pyvenv.cfg');
  if (!attempt(() => statSync(settings).isFile())) return [];
  // A venv that was made with --copies has no link to follow.
  const base = /^home *= *(\/.*?)\s*$/m.exec(attempt(() => readFileSync(settings, 'utf8')) ?? '')?.[1];
  const files = [join(bin, 'python'), ...(base ? [join(base, 'python3')] : [])].flatMap(waysTo);
  const pythons = files.filter((file) => /^(python|pypy)/.test(basename(file)) && !isSystemPath(file));
  return pythons.flatMap((file) => installationAround(dirname(file)));
}

/** The program, each link that it leads through, and the real file. Nothing, if that is no program. */
function waysTo(program: string): string[] {
  if (!isExecutable(program)) return [];
  const files = [program];
  for (let file = program; files.length < MAX_LINKS; files.push(file)) {
    const link = attempt(() => readlinkSync(file));
    if (link === undefined) break;
    file = resolve(dirname(file), link);
  }
  return [...new Set([...files, realPath(program)])];
}

function linksIn(folder: string): string[] {
  const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => join(folder, name));
}

/** The program that a script names in its first line. An agent that is no script may have hundreds of megabytes. */
function interpreterOf(program: string): string[] {
  const text = attempt(() => (statSync(program).size < 65_536 ? readFileSync(program, 'utf8') : ''));
  return /^#! *(\/\S+)/.exec(text ?? '')?.slice(1) ?? [];
}
