import { setTimeout as sleep } from 'node:timers/promises';
import { steadyMs } from '../base/clock.js';
import { sleepSync } from '../base/sleep.js';
import {
  isAlive,
  listProcesses,
  type ProcessId,
  type ProcessInfo,
  pidOf,
  signalProcess,
  startedWithVariable,
  startTicksOf,
} from './identity.js';

/** Children inherit this variable. It identifies even those that left the process group and lost their parent. */
export const FAMILY_VARIABLE = 'BRIDGE_JOB';

/**
 * A program (`root`) and every process that it started, directly or not. `mark` is the value of FAMILY_VARIABLE that it
 * was started with. If the root is unknown, the members are found by that variable alone.
 */
export type Family = { root: ProcessId | null; mark: string };

const GRACE_MS = 2000;
/** Shorter, because an MCP client kills a server that is slow to exit. */
const EXIT_GRACE_MS = 500;

/** Asks the root's group to stop, then kills whatever is left of the family. Says whether all of it is gone. */
export async function terminate(family: Family, request: NodeJS.Signals): Promise<boolean> {
  // List them before any signal. A command in a session of its own can be traced only while its parent lives.
  const { root } = family;
  let members = findMembers(family, root ? [root] : []);
  if (root && isAlive(root)) {
    const group = members.filter(({ group }) => group === pidOf(root));
    for (const { id } of group) signalProcess(id, request);
    const graceEnds = steadyMs() + GRACE_MS;
    while (group.some(({ id }) => isAlive(id)) && steadyMs() < graceEnds) await sleep(10);
  }
  const giveUpAt = steadyMs() + GRACE_MS;
  while (members.length > 0 && steadyMs() < giveUpAt) {
    const known = members.map(({ id }) => id);
    members = findMembers(family, known);
    for (const { id } of members) signalProcess(id, 'SIGKILL');
    if (members.length > 0) await sleep(10);
  }
  return members.length === 0;
}

/** As `terminate`, for a process that is exiting and so cannot await anything. */
export function terminateSync(family: Family): void {
  const find = (known: ProcessId[]): ProcessId[] => findMembers(family, known).map(({ id }) => id);
  let members = find(family.root ? [family.root] : []);
  for (const id of members) signalProcess(id, 'SIGTERM');
  const graceEnds = steadyMs() + EXIT_GRACE_MS;
  while (members.some(isAlive) && steadyMs() < graceEnds) sleepSync(10);
  // In rounds, since a member can start another between being listed and being killed.
  const giveUpAt = steadyMs() + GRACE_MS;
  while (members.length > 0 && steadyMs() < giveUpAt) {
    members = find(members);
    for (const id of members) signalProcess(id, 'SIGKILL');
  }
}

function findMembers({ root, mark }: Family, known: ProcessId[]): ProcessInfo[] {
  const earliest = root ? startTicksOf(root) : 0;
  const younger = listProcesses().filter(({ startTicks, pid }) => startTicks >= earliest && pid !== process.pid);
  const members = new Set(
    younger.filter(({ id, pid }) => known.includes(id) || startedWithVariable(pid, FAMILY_VARIABLE, mark)),
  );
  // A set visits what is added while it is walked, so this reaches every generation.
  for (const { pid } of members) {
    for (const other of younger) if (other.parent === pid || other.group === pid) members.add(other);
  }
  return [...members];
}
