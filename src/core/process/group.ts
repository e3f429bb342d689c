// A `detached` child leads a process group, which Ctrl-C does not reach.
import type { ChildProcess } from 'node:child_process';
import { onExit } from 'signal-exit';

/** Without this, the child would outlive the process that holds its time limit. */
export function endGroupWithUs(leader: ChildProcess, signal: NodeJS.Signals): void {
  if (leader.pid === undefined) return;
  const forget = onExit(() => signalGroup(leader, signal));
  leader.once('exit', forget);
}

/** The kernel does not reuse a pid while a group of that number has members, so this reaches only our own. */
export function signalGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (pid) process.kill(-pid, signal);
  } catch {
    // The group is empty already.
  }
}
