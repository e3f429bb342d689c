import type { Readable } from 'node:stream';
import { BridgeError } from '../base/errors.js';
import { startRun } from './run.js';
import type { Launch } from './start.js';

/** `files` are open descriptors, which the program finds at `passedFile(0)` and onwards. */
type Options = { maxBytes: number; deadline: AbortSignal; input?: string | Uint8Array; files?: number[] };

/** `cut` says that the program had more to print and was ended, so `exitCode` tells nothing. */
export type CutResult = { exitCode: number | null; stdout: string; stderr: string; cut: boolean };

const STANDARD_STREAMS = 3;

export function passedFile(index: number): string {
  return `/proc/self/fd/${STANDARD_STREAMS + index}`;
}

/** As `runProgram`, for a caller that has a use for the start of a long output. */
export async function runCut(launch: Launch, options: Options): Promise<CutResult> {
  const { maxBytes, deadline, input = '', files = [] } = options;
  const { child, ended } = await startRun(launch, ['pipe', 'pipe', 'pipe', ...files], deadline);
  child.stdin?.on('error', () => {}).end(input);
  let cut = false;
  const read = async (stream: Readable | null): Promise<string> => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of stream ?? []) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes <= maxBytes) continue;
      cut = true;
      child.kill('SIGKILL');
      break;
    }
    return Buffer.concat(chunks).toString();
  };
  const [stdout, stderr, exitCode] = await Promise.all([read(child.stdout), read(child.stderr), ended]);
  if (exitCode !== 'timed_out') return { exitCode, stdout, stderr, cut };
  throw new BridgeError('unavailable', 'Reading took too long, and was stopped.', 'Ask about a smaller folder.');
}
