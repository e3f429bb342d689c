import { readFileSync } from 'node:fs';

/** The command line of a running process, its program first. Empty for a process that is gone. */
export function argumentsOf(pid: number): string[] {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0').slice(0, -1);
  } catch {
    return [];
  }
}
