// Linux hands out pids in a cycle. So counting the processes that it has started tells when none can have come round again.
import { readFileSync } from 'node:fs';
import { attempt } from '../base/attempt.js';
import { currentBoot, identify, type ProcessId, pidOf } from './identity.js';

/** How many processes and threads were started since the boot. Undefined where /proc shows only processes. */
export function countStarts(): number | undefined {
  return readNumber('/proc/stat', /^processes (\d+)$/m);
}

/** Whether no other process can have been given this one's pid. `startsBefore` was counted just before it started. */
export function isPidUnshared(id: ProcessId, startsBefore: number | undefined): boolean {
  if ((identify(pidOf(id)) ?? id) !== id) return false;
  const [starts, pids] = [countStarts(), readNumber('/proc/sys/kernel/pid_max', /(\d+)/)];
  if (!starts || !startsBefore || !pids || !id.endsWith(currentBoot())) return false;
  // Only half, since the cycle skips the pids that are in use.
  return starts - startsBefore < pids / 2;
}

function readNumber(file: string, pattern: RegExp): number | undefined {
  const digits = attempt(() => pattern.exec(readFileSync(file, 'utf8'))?.[1]);
  return digits === undefined ? undefined : Number(digits);
}
