import { type ChildProcess, type StdioOptions, spawn, spawnSync } from 'node:child_process';
import type { Environment } from '../policy/environment.js';

export type Launch = { file: string; args: string[]; env: Environment; cwd?: string };

/**
 * Starts a program without a shell, for callers that stream or that let it outlive them. It uses Node alone, which
 * keeps a supervisor small. A `detached` program leads a new session. Failure to start is the child's `error` event.
 */
export function startProgram(launch: Launch, options: { stdio: StdioOptions; detached?: boolean }): ChildProcess {
  return spawn(launch.file, launch.args, { cwd: launch.cwd, env: launch.env, ...options });
}

/**
 * Starts a program and forgets it. The `timeout` program holds the limit, and kills the whole group, since this process
 * may be gone by then. `input` must fit in a pipe. `output` is an open file for stdout and stderr.
 */
export function startLimited(launch: Launch, options: { seconds: number; input: string; output: number }): void {
  const { seconds, input, output } = options;
  const args = ['-s', 'KILL', String(seconds), launch.file, ...launch.args];
  const child = startProgram({ ...launch, file: 'timeout', args }, { stdio: ['pipe', output, output], detached: true });
  child.on('error', () => {}).unref();
  child.stdin?.on('error', () => {}).end(input);
}

/** What a quick program prints, or undefined if it fails. For callers that cannot await. */
export function readOutputNow({ file, args, env, cwd }: Launch, timeoutMs: number): string | undefined {
  const { status, stdout } = spawnSync(file, args, { cwd, env, timeout: timeoutMs, encoding: 'utf8' });
  return status === 0 ? stdout : undefined;
}
