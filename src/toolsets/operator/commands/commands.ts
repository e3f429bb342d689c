// The four ways to run a program, from a fixed list up to a shell.
import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { BridgeError } from '../../../core/base/errors.js';
import { expandTilde } from '../../../core/base/home.js';
import { realPath } from '../../../core/base/paths.js';
import { basicEnvironment, type Environment } from '../../../core/os/environment.js';
import type { Change } from '../change.js';
import type { Operator } from '../operator.js';
import { isFolder } from '../profiles.js';
import { gitDiff, gitIn, gitStatus } from '../workspace/git.js';
import { SAFE_COMMANDS, TEST_COMMANDS } from './allowed.js';
import { activated, environmentOf, findEnvironment } from './project-environment.js';
import { type Outcome, run, TIMED_OUT } from './run.js';
import { type Argv, checkCommand, splitCommand } from './words.js';

export type Command = { command: string; workdir: string | null; timeout: number };

/** These patterns catch accidents, not a determined caller: the owner level can run anything. */
const RECKLESS: [RegExp, string][] = [
  [/\brm( -\S+)* (\/|~\/?)\*?( |$)/, 'remove everything'],
  [/(^|[ /])mkfs\b|^format |^del \/s/i, 'wipe a disk'],
  [/\bgit\b.* push\b.* (-[a-z]*f[a-z]*|--force\S*|--mirror|\+\S+)( |$)/, 'overwrite a remote branch'],
  [/\bgit\b.* add\b.* (-A|--all|\.)( |$)/, 'stage every file, secrets included'],
  [/\b(curl|wget)\b.*\| ?(sudo )?\w*sh\b/, 'run a download'],
  [/\b(powershell|pwsh)\b.* -e(c|nc\w*)? /i, 'run a hidden script'],
];

export async function runSafeCommand(
  operator: Operator,
  { command, workdir, timeout }: Command,
): Promise<Outcome & { argv: Argv }> {
  const argv = splitCommand(command);
  const [file, ...args] = argv;
  if (!SAFE_COMMANDS.includes(argv.join(' '))) throw notAllowed(SAFE_COMMANDS);
  if (file !== 'git')
    return { argv, ...(await run(operator, { file, args, cwd: '/', env: basicEnvironment() }, timeout)) };
  const git = await gitIn(operator.access.forRunning(workdir, 'allowed'));
  const output = await git(...args);
  const stderr = output === undefined ? 'workdir is no repository, or has no commit yet.' : '';
  return { argv, success: !stderr, returncode: stderr ? 1 : 0, stdout: operator.scrub(output ?? ''), stderr };
}

export function planTest(operator: Operator, { command, workdir, timeout }: Command): Change<Outcome> {
  const argv = splitCommand(command);
  const [program, ...args] = argv;
  const name = basename(program);
  const allowed = Object.entries(TEST_COMMANDS).some(([start, extra]) => {
    const words = start.split(' ');
    return words.every((word, index) => word === [name, ...args][index]) && argv.length <= words.length + extra;
  });
  if (!allowed) throw notAllowed(Object.keys(TEST_COMMANDS));
  const { access } = operator;
  const folder = access.forRunning(workdir, 'allowed');
  const plan = { would_run: true, argv, workdir: folder, timeout };
  if (program === 'git') return { plan, apply: planGit(operator, folder, argv) };
  const environment = program === name ? findEnvironment(access, folder) : environmentOf(access, folder, program);
  if (program !== name && (!environment || name === 'git')) {
    const message = 'Only a test program of a Python environment can be named by its path.';
    throw new BridgeError('policy_denied', message, `Leave out the path, or check it: .venv/bin/pytest is an example.`);
  }
  for (const path of pathsNamed(folder, args)) access.forReading(path);
  const lacking = environment && program === name && name !== 'npm' && !existsSync(join(environment, 'bin', name));
  const facts = {
    environment: environment ?? null,
    ...(lacking && { note: `The project's environment has no ${name}. The one on PATH may not see its packages.` }),
  };
  const variables = environment ? activated(environment) : {};
  return {
    plan: { ...plan, ...facts },
    apply: async () => ({ argv, ...facts, ...(await runIn(operator, folder, argv, timeout, variables)) }),
  };
}

export function planOwnerCommand(operator: Operator, { command, workdir, timeout }: Command): Change {
  const argv = splitCommand(command);
  const folder = operator.access.forRunning(workdir, 'anywhere');
  refuseReckless(operator, folder, argv.join(' '));
  return {
    plan: { would_run: true, argv, workdir: folder, timeout, owner_mode: true },
    apply: async () => ({ argv, owner_mode: true, ...(await runIn(operator, folder, argv, timeout)) }),
  };
}

export function planShellCommand(operator: Operator, { command, workdir, timeout }: Command): Change {
  checkCommand(command);
  const folder = operator.access.forRunning(workdir, 'anywhere');
  refuseReckless(operator, folder, command);
  return {
    plan: { would_run: true, command, workdir: folder, timeout },
    async apply() {
      const { success, returncode, stdout, stderr } = await runIn(operator, folder, ['sh', '-c', command], timeout);
      const error = returncode === TIMED_OUT ? `The command was ended after ${timeout} s.` : null;
      return { success, output: stdout + stderr, exit_code: returncode, error };
    },
  };
}

/** Plain `git diff` would print protected files, so the git tools answer instead. */
function planGit(operator: Operator, workdir: string, argv: Argv): () => Promise<Outcome> {
  const [, verb, ...rest] = argv;
  const [pathspec = null, ...more] = rest.filter((word) => !/^(--|HEAD|--stat|--short|-s|--porcelain)$/.test(word));
  if (more.length > 0 || pathspec?.startsWith('-') || (verb === 'status' && pathspec)) {
    throw notAllowed(['git status [--short]', 'git diff [--stat] [PATH]']);
  }
  const diff = { workdir, pathspec, stat: rest.includes('--stat') };
  return async () => {
    const result = await (verb === 'status' ? gitStatus(operator, workdir) : gitDiff(operator, diff));
    return { argv, success: true, ...result };
  };
}

function refuseReckless({ access }: Operator, folder: string, line: string): void {
  const words = line.split(/[\s'"|&;<>()]+/);
  const secret = pathsNamed(folder, words).some((path) => access.hides(path, isFolder(path)));
  const danger = secret ? 'touch a protected file' : RECKLESS.find(([shape]) => shape.test(line))?.[1];
  if (danger) throw new BridgeError('policy_denied', `The command would ${danger}.`, 'Ask the owner to run it.');
}

/** The existing files that these words name, also as the value of an option. */
function pathsNamed(folder: string, words: string[]): string[] {
  return words
    .map((word) => resolve(folder, expandTilde(word.replace(/^-[^=]*=/, ''))))
    .filter((path) => existsSync(path))
    .map(realPath);
}

/** Runs with `runsProjectCode`: the owner opted in, and these commands need tools such as `.venv/bin/pytest`. */
function runIn(
  operator: Operator,
  cwd: string,
  [file, ...args]: Argv,
  seconds: number,
  variables: Environment = {},
): Promise<Outcome> {
  const env = { ...basicEnvironment(['VIRTUAL_ENV']), ...variables };
  return run(operator, { file, args, cwd, env, runsProjectCode: true }, seconds);
}

function notAllowed(choices: string[]): BridgeError {
  return new BridgeError('policy_denied', 'That command is not on the list.', `Use one of: ${choices.join(', ')}.`);
}
