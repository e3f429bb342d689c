// Runs a program whose failure or slowness is a result for the client, and not an error.
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { BridgeError } from '../../../core/base/errors.js';
import { countChars, sliceChars } from '../../../core/base/text/code-points.js';
import { startRun } from '../../../core/os/run.js';
import type { Launch } from '../../../core/os/start.js';
import type { Operator } from '../operator.js';

export type Outcome = { success: boolean; returncode: number; stdout: string; stderr: string };

/** The exit codes that `timeout` and shells use for these two cases. */
export const TIMED_OUT = 124;
const NOT_STARTED = 127;

/** Long output is cut in the middle, since a test runner prints its header first and its failures last. */
const SHOWN = { head: 1024, gap: '\n[…]\n', all: 4096 };
/** Far more is kept than shown, so that no secret is cut in two before it is masked. */
const HELD_CHARS = 64 * 1024;

/** Runs the program, then kills any processes that it left behind, unless `leaveRunning` is set. */
export async function run(operator: Operator, launch: Launch, seconds: number, leaveRunning = false): Promise<Outcome> {
  const show = (text: string): string => shorten(operator.scrub(text));
  const deadline = AbortSignal.timeout(seconds * 1000);
  try {
    const { child, ended } = await startRun(
      launch,
      ['ignore', 'pipe', 'pipe'],
      deadline,
      leaveRunning ? 'nothing' : 'family',
    );
    const [stdout, stderr] = [capture(child.stdout), capture(child.stderr)];
    const closed = new Promise((done) => child.once('close', done));
    const exit = await ended;
    await Promise.race([closed, sleep(1000, undefined, { ref: false })]);
    const returncode = exit === 'timed_out' ? TIMED_OUT : (exit ?? -1);
    return { success: returncode === 0, returncode, stdout: show(stdout()), stderr: show(stderr()) };
  } catch (error) {
    if (!(error instanceof BridgeError && error.code === 'unavailable')) throw error;
    const stderr = show(`${launch.file} could not be started. Is it installed?`);
    return { success: false, returncode: NOT_STARTED, stdout: '', stderr };
  }
}

function capture(stream: Readable | null): () => string {
  let text = '';
  stream?.setEncoding('utf8').on('data', (chunk: string) => {
    text += chunk;
    if (text.length > 4 * HELD_CHARS) text = text.slice(0, HELD_CHARS) + text.slice(-HELD_CHARS);
  });
  return () => text;
}

function shorten(text: string): string {
  const length = countChars(text);
  if (length <= SHOWN.all) return text;
  const tail = SHOWN.all - SHOWN.head - SHOWN.gap.length;
  return sliceChars(text, 0, SHOWN.head) + SHOWN.gap + sliceChars(text, length - tail, tail);
}
