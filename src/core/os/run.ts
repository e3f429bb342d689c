import type { ChildProcess, ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { BridgeError, type ErrorCode, systemCode } from '../base/errors.js';
import { MIB } from '../base/text/sizes.js';
import { atExit } from './at-exit.js';
import { basicEnvironment, type Environment } from './environment.js';
import { readAtMost } from './files/read-at-most.js';
import { type Launch, startProgram } from './start.js';

export type RunOptions = {
  cwd?: string;
  /** The whole environment. By default, one without credentials. */
  env?: Environment;
  input?: string | Uint8Array;
  timeoutMs?: number;
  /** For each of stdout and stderr. */
  maxBytes?: number;
} & Pick<Launch, 'runsProjectCode'>;

/** `exitCode` is null after a signal. */
export type RunResult = { exitCode: number | null; stdout: Buffer; stderr: Buffer };

/**
 * Runs a short-lived program without a shell, and ends whatever it leaves behind in its group.
 * A non-zero exit is a result. Failing to start, to finish in time or to stay within `maxBytes` is an error.
 */
export async function runProgram(file: string, args: string[], options: RunOptions = {}): Promise<RunResult> {
  const { cwd, env = basicEnvironment(), input = '', timeoutMs = 10_000, maxBytes = MIB } = options;
  const child = await startLeader({ file, args, env, cwd, runsProjectCode: options.runsProjectCode });
  // Ctrl-C does not reach its group, and it must not outlive the process that holds its time limit.
  const forget = atExit(() => killGroup(child));
  const exited = once(child, 'exit').then(() => {
    killGroup(child);
    forget();
  });
  child.stdin.on('error', () => {}).end(input);

  const failure = (code: ErrorCode, problem: string): BridgeError =>
    new BridgeError(code, `${file} ${problem}.`, 'Run it by hand to see why.');
  const read = (stream: Readable): Promise<Buffer> =>
    readAtMost(stream, maxBytes, () => failure('limit_exceeded', `printed more than ${maxBytes} bytes`));
  let timer: NodeJS.Timeout | undefined;
  const tooLate = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(failure('unavailable', `did not finish within ${timeoutMs / 1000} s`)), timeoutMs);
  });
  try {
    const finished = Promise.all([read(child.stdout), read(child.stderr), exited]);
    const [stdout, stderr] = await Promise.race([finished, tooLate]);
    return { exitCode: child.exitCode, stdout, stderr };
  } finally {
    clearTimeout(timer);
    child.kill('SIGKILL');
    // A process that has left the group may still hold these open.
    for (const stream of child.stdio) stream?.destroy();
    await exited;
  }
}

/** Not with execa, which leaves the `error` event unhandled when file descriptors run out. */
async function startLeader(launch: Launch): Promise<ChildProcessWithoutNullStreams> {
  const { file, cwd } = launch;
  try {
    const child = startProgram(launch, { stdio: 'pipe', detached: true });
    await once(child, 'spawn');
    return child as ChildProcessWithoutNullStreams;
  } catch (cause) {
    if (cause instanceof BridgeError) throw cause;
    const [problem, action] =
      cwd === undefined || existsSync(cwd)
        ? [`(${systemCode(cause)})`, 'Check that it is installed and executable.']
        : [`in ${cwd}, which is missing`, 'Check that folder.'];
    throw new BridgeError('unavailable', `${file} could not be started ${problem}.`, action);
  }
}

/** The kernel does not reuse a pid while a group of that number has members, so this reaches only our own. */
function killGroup({ pid }: ChildProcess): void {
  try {
    if (pid) process.kill(-pid, 'SIGKILL');
  } catch {
    // The group is empty already.
  }
}
