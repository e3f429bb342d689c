import { type ChildProcess, type StdioOptions, spawn, spawnSync } from 'node:child_process';
import { basename, resolve } from 'node:path';
import type { Environment } from './environment.js';
import { findOnPath, trustedPath } from './search-path.js';
import { currentJudge, isFile, judgeProgram, refusal, shebangOf } from './trust.js';

export type Launch = {
  file: string;
  args: string[];
  env: Environment;
  cwd?: string;
  /** Skips `guardLaunch`, for a command that is meant to run a project's code, such as its tests. */
  runsProjectCode?: boolean;
};

/** Where Node looks when an environment has no PATH. */
const DEFAULT_PATH = '/usr/bin:/bin';

/** These run the file that their first argument names. */
const INTERPRETER = /^((ba|da|z)?sh|node|python[\d.]*|perl|ruby)$/;

/**
 * Starts a program without a shell, for callers that stream or that let it outlive them. It uses Node alone, which
 * keeps a supervisor small. A `detached` program leads a new session. Failure to start is the child's `error` event.
 * It throws what `guardLaunch` throws.
 */
export function startProgram(launch: Launch, options: { stdio: StdioOptions; detached?: boolean }): ChildProcess {
  const { file, args, cwd, env } = guardLaunch(launch);
  return spawn(file, args, { cwd, env, ...options });
}

/**
 * Throws if the launch names a program or a script that a job could have written. Otherwise it returns the launch with
 * a PATH on which neither the program nor its children find one. `startProgram` calls this. Call it
 * yourself only for a program that a wrapper such as `timeout` will start.
 */
export function guardLaunch(launch: Launch): Launch {
  if (launch.runsProjectCode) return launch;
  const { args, env, cwd = '.' } = launch;
  const judge = currentJudge();
  const path = env.PATH ?? DEFAULT_PATH;
  const named = launch.file.includes('/');
  const program = named ? resolve(cwd, launch.file) : findOnPath(launch.file, path, judge);
  const script = INTERPRETER.test(basename(launch.file)) ? args.find((word) => !word.startsWith('-')) : undefined;
  for (const file of [program, script && resolve(cwd, script)]) {
    const doubt = file && isFile(file) && judgeProgram(judge, file);
    if (doubt) throw refusal(file, doubt);
  }
  const names = [launch.file, ...(program ? shebangOf(program) : [])].filter((word) => !word.includes('/'));
  return { ...launch, file: program ?? launch.file, env: { ...env, ...trustedPath(path, names, judge) } };
}

/**
 * Starts a program without waiting for it. `timeout` enforces the limit and kills the whole group, since this process
 * may be gone by then. `input` must fit in a pipe. `output` is an open file for stdout and stderr.
 */
export function startLimited(
  launch: Launch,
  options: { seconds: number; input: string; output: number | 'ignore' },
): void {
  const { seconds, input, output } = options;
  const inner = guardLaunch(launch);
  const args = ['-s', 'KILL', String(seconds), inner.file, ...inner.args];
  const child = startProgram({ ...inner, file: 'timeout', args }, { stdio: ['pipe', output, output], detached: true });
  child.on('error', () => {}).unref();
  child.stdin?.on('error', () => {}).end(input);
}

/** What a quick program prints, or undefined if it fails. For callers that cannot await. */
export function readOutputNow(launch: Launch, timeoutMs: number): string | undefined {
  const { file, args, env, cwd } = guardLaunch(launch);
  const { status, stdout } = spawnSync(file, args, { cwd, env, timeout: timeoutMs, encoding: 'utf8' });
  return status === 0 ? stdout : undefined;
}
