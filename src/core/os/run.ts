// Runs a program that has a time limit, and ends what it leaves behind.
import type { ChildProcess, ChildProcessWithoutNullStreams, StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { addAbortSignal, type Readable } from 'node:stream';
import { attempt } from '../base/attempt.js';
import { BridgeError, type ErrorCode, systemCode } from '../base/errors.js';
import { MIB } from '../base/text/sizes.js';
import { atExit } from './at-exit.js';
import { basicEnvironment, type Environment } from './environment.js';
import { identify } from './identity.js';
import { type Launch, startProgram } from './start.js';
import { FAMILY_VARIABLE, terminate, terminateSync } from './terminate.js';

export type RunOptions = {
  cwd?: string;
  /** The whole environment. By default, one without credentials. */
  env?: Environment;
  input?: string | Uint8Array;
  timeoutMs?: number;
  /** The limit for stdout, and separately for stderr. */
  maxBytes?: number;
} & Pick<Launch, 'runsProjectCode'>;

/** `exitCode` is null after a signal. */
export type RunResult = { exitCode: number | null; stdout: Buffer; stderr: Buffer };

/** `files` are open descriptors, which the program finds at `passedFile(0)` and onwards. */
type CutOptions = { maxBytes: number; deadline: AbortSignal; input?: string | Uint8Array; files?: number[] };

/** `cut` says that the program had more to print and was ended, so `exitCode` tells nothing. */
export type CutResult = { exitCode: number | null; stdout: string; stderr: string; cut: boolean };

/**
 * What is ended when the program exits or runs out of time: its process group, its `family` (which also covers
 * processes that left the group, but takes a search of all processes), or nothing, not even the program itself.
 */
type Ends = 'group' | 'family' | 'nothing';

/** `ended` gives the exit code, which is null after a signal. It resolves once the cleaning up is done. */
type Run = { child: ChildProcess; ended: Promise<number | null | 'timed_out'> };

const STANDARD_STREAMS = 3;

/**
 * Runs a short-lived program and collects its output. A non-zero exit is a result. Failing to start, to finish in time
 * or to stay within `maxBytes` is an error.
 */
export async function runProgram(file: string, args: string[], options: RunOptions = {}): Promise<RunResult> {
  const { cwd, env = basicEnvironment(), input, timeoutMs = 10_000, maxBytes = MIB, runsProjectCode } = options;
  const deadline = AbortSignal.timeout(Math.ceil(timeoutMs));
  const result = await collect({ file, args, env, cwd, runsProjectCode }, { input, maxBytes, deadline });
  const failure = (code: ErrorCode, problem: string): BridgeError =>
    new BridgeError(code, `${file} ${problem}.`, 'Run it by hand to see why.');
  if (result === 'timed_out') throw failure('unavailable', `did not finish within ${timeoutMs / 1000} s`);
  const { cut, ...whole } = result;
  if (cut) throw failure('limit_exceeded', `printed more than ${maxBytes} bytes`);
  return whole;
}

/** As `runProgram`, for a caller that has a use for the start of a long output. */
export async function runCut(launch: Launch, options: CutOptions): Promise<CutResult> {
  const result = await collect(launch, options);
  if (result !== 'timed_out') return { ...result, stdout: result.stdout.toString(), stderr: result.stderr.toString() };
  throw new BridgeError('unavailable', 'Reading took too long, and was stopped.', 'Ask about a smaller folder.');
}

export function passedFile(index: number): string {
  return `/proc/self/fd/${STANDARD_STREAMS + index}`;
}

async function collect(launch: Launch, options: CutOptions): Promise<(RunResult & { cut: boolean }) | 'timed_out'> {
  const { maxBytes, deadline, input = '', files = [] } = options;
  const { child, ended } = await startRun(launch, ['pipe', 'pipe', 'pipe', ...files], deadline);
  const pipes = child as ChildProcessWithoutNullStreams;
  pipes.stdin.on('error', () => {}).end(input);
  let cut = false;
  const read = async (stream: Readable): Promise<Buffer> => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    // Reading has the deadline too, since a process that left the group can keep the pipes open.
    for await (const chunk of addAbortSignal(deadline, stream)) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes <= maxBytes) continue;
      cut = true;
      child.kill('SIGKILL');
      break;
    }
    return Buffer.concat(chunks);
  };
  try {
    const [stdout, stderr] = await Promise.all([read(pipes.stdout), read(pipes.stderr), ended]);
    deadline.throwIfAborted();
    return { exitCode: child.exitCode, stdout, stderr, cut };
  } catch (cause) {
    if (deadline.aborted) return 'timed_out';
    throw cause;
  } finally {
    child.kill('SIGKILL');
    for (const stream of child.stdio) stream?.destroy();
    await ended;
  }
}

/** The runner beneath `runProgram`, for callers that handle the output themselves. It throws if the start fails. */
export async function startRun(
  launch: Launch,
  stdio: StdioOptions,
  deadline: AbortSignal,
  ends: Ends = 'group',
): Promise<Run> {
  const mark = ends === 'family' ? crypto.randomUUID() : undefined;
  const child = await startLeader(
    mark ? { ...launch, env: { ...launch.env, [FAMILY_VARIABLE]: mark } } : launch,
    stdio,
  );
  const family = mark && { root: identify(child.pid) ?? null, mark, ownsGroup: true };
  const exited = new Promise((done) => child.once('exit', done));
  const outcome = once(child, 'exit', { signal: deadline }).then(
    () => child.exitCode,
    () => 'timed_out' as const,
  );
  if (ends === 'nothing') return { child, ended: outcome };
  // Ctrl-C does not reach the program's group, and without this process nobody would enforce the deadline.
  const forget = atExit(() => (family ? terminateSync(family) : killGroup(child)));
  const ended = outcome.finally(async () => {
    if (!family) killGroup(child);
    await (family ? terminate(family, 'SIGTERM') : exited);
    forget();
  });
  return { child, ended };
}

/** Starts it as the leader of a new process group. execa would crash this process when file descriptors run out. */
async function startLeader(launch: Launch, stdio: StdioOptions): Promise<ChildProcess> {
  const { file, cwd } = launch;
  try {
    const child = startProgram(launch, { stdio, detached: true });
    await once(child, 'spawn');
    return child;
  } catch (cause) {
    if (cause instanceof BridgeError) throw cause;
    const [problem, action] =
      cwd === undefined || existsSync(cwd)
        ? [`(${systemCode(cause)})`, 'Check that it is installed and executable.']
        : [`in ${cwd}, which is missing`, 'Check that folder.'];
    throw new BridgeError('unavailable', `${file} could not be started ${problem}.`, action, { cause });
  }
}

/** The kernel does not reuse a pid while a group of that number has members, so this reaches only our own. */
function killGroup({ pid }: ChildProcess): void {
  // It fails if the group is empty already.
  if (pid) attempt(() => process.kill(-pid, 'SIGKILL'));
}
