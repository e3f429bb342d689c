// Runs a program whose failure or slowness is a result for the client, and not an error.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { countChars, sliceChars } from '../../../core/base/text/code-points.js';
import { atExit } from '../../../core/os/at-exit.js';
import { identify } from '../../../core/os/identity.js';
import { type Launch, startProgram } from '../../../core/os/start.js';
import { FAMILY_VARIABLE, terminate, terminateSync } from '../../../core/os/terminate.js';
import type { Operator } from '../operator.js';

export type Outcome = { success: boolean; returncode: number; stdout: string; stderr: string };

/** As `timeout` and shells report these two cases. */
export const TIMED_OUT = 124;
const NOT_STARTED = 127;

/** A test runner says what it is at the start, and what failed at the end. */
const SHOWN = { head: 1024, gap: '\n[…]\n', all: 4096 };
/** Far more is held than shown, so that a secret is whole when it is masked. */
const HELD_CHARS = 64 * 1024;

/** Whatever the program leaves behind is ended, unless `leaveRunning` says that it may go on. */
export async function run(operator: Operator, launch: Launch, seconds: number, leaveRunning = false): Promise<Outcome> {
  const mark = randomUUID();
  const env = { ...launch.env, [FAMILY_VARIABLE]: mark };
  const child = startProgram({ ...launch, env }, { stdio: ['ignore', 'pipe', 'pipe'], detached: true });
  const root = identify(child.pid);
  const family = root && !leaveRunning ? { root, mark } : undefined;
  // It must not outlive the process that holds its time limit.
  const forget = family && atExit(() => terminateSync(family));
  const [stdout, stderr] = [capture(child.stdout), capture(child.stderr)];
  const closed = new Promise((done) => child.once('close', done));
  const signal = AbortSignal.timeout(seconds * 1000);
  const returncode = await once(child, 'exit', { signal }).then(
    ([code]) => code ?? -1,
    () => (signal.aborted ? TIMED_OUT : NOT_STARTED),
  );
  if (family) await terminate(family, 'SIGTERM');
  forget?.();
  await Promise.race([closed, sleep(1000, undefined, { ref: false })]);
  const problem = child.pid === undefined ? `${launch.file} could not be started. Is it installed?` : '';
  const show = (text: string): string => shorten(operator.scrub(text));
  return { success: returncode === 0, returncode, stdout: show(stdout()), stderr: show(stderr() + problem) };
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
