import { type ChildProcessByStdio, spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';

/** Only for code that itself runs inside the sandbox. Any program may be started there, so nothing is guarded. */
export function startInside(file: string, args: string[]): ChildProcessByStdio<Writable, Readable, null> {
  return spawn(file, args, { stdio: ['pipe', 'pipe', 'inherit'] });
}
