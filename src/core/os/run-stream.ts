import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { addAbortSignal } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { BridgeError } from '../base/errors.js';
import { MIB } from '../base/text/sizes.js';
import { readAtMost } from './files/read-at-most.js';
import { startRun } from './run.js';
import type { Launch } from './start.js';

export type Chunks = Iterable<Buffer> | AsyncIterable<Buffer>;

const MAX_MINUTES = 10;

/**
 * Runs a program on input that may not fit in memory, and hands its output to `consume` piece by piece. A non-zero
 * exit is a result. What `input` or `consume` throws ends the program, and is thrown here.
 */
export async function streamProgram(
  launch: Launch,
  input: Chunks,
  consume: (chunk: Buffer) => void = () => {},
): Promise<{ ok: boolean; stderr: string }> {
  const deadline = AbortSignal.timeout(MAX_MINUTES * 60_000);
  const { child, ended } = await startRun(launch, 'pipe', deadline);
  const { stdin, stdout, stderr } = child as ChildProcessWithoutNullStreams;
  const failure = (problem: string): BridgeError =>
    new BridgeError('unavailable', `${launch.file} ${problem}.`, 'Run it by hand to see why.');
  const read = async (): Promise<void> => {
    for await (const chunk of addAbortSignal(deadline, stdout)) consume(chunk);
  };
  // A program that gives up closes its input early. Its own complaint then says more than the broken pipe does.
  const feed = (): Promise<boolean> =>
    pipeline(input, stdin).then(
      () => true,
      (error: unknown) => (error instanceof BridgeError ? Promise.reject(error) : false),
    );
  try {
    const complaint = readAtMost(stderr, MIB, () => failure('printed too many errors'));
    const [fed, said, exitCode] = await Promise.all([feed(), complaint, ended, read()]);
    deadline.throwIfAborted();
    return { ok: fed && exitCode === 0, stderr: said.toString().trim() };
  } catch (error) {
    throw deadline.aborted ? failure(`did not finish within ${MAX_MINUTES} minutes`) : error;
  } finally {
    child.kill('SIGKILL');
    await ended;
  }
}
