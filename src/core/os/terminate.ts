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
 * was started with. If the root is unknown, the members are found by that variable alone. `ownsGroup` says that a
 * process group with the root's pid is known to be the root's, for example because the root was alive a moment ago.
 */
export type Family = { root: ProcessId | null; mark: string; ownsGroup?: boolean };

const GRACE_MS = 2000;
/** Shorter, because an MCP client kills a server that is slow to exit. */
const EXIT_GRACE_MS = 500;

/** Asks the root's group to stop, then kills whatever is left of the family. Says whether all of it is gone. */
export async function terminate(family: Family, request: NodeJS.Signals): Promise<boolean> {
  // List them before any signal. A command in a session of its own can be traced only while its parent lives.
  const { root } = family;
  let members = findMembers(family);
  if (root && isAlive(root)) {
    const group = members.filter(({ group }) => group === pidOf(root));
    for (const { id } of group) signalProcess(id, request);
    const graceEnds = steadyMs() + GRACE_MS;
    while (group.some(({ id }) => isAlive(id)) && steadyMs() < graceEnds) await sleep(10);
  }
  const giveUpAt = steadyMs() + GRACE_MS;
  while (members.length > 0 && steadyMs() < giveUpAt) {
    members = findMembers(family, members);
    for (const { id } of members) signalProcess(id, 'SIGKILL');
    if (members.length > 0) await sleep(10);
  }
  return members.length === 0;
}

/** As `terminate`, for a process that is exiting and so cannot await anything. */
export function terminateSync(family: Family): void {
  let members = findMembers(family);
  for (const { id } of members) signalProcess(id, 'SIGTERM');
  const graceEnds = steadyMs() + EXIT_GRACE_MS;
  while (members.some(({ id }) => isAlive(id)) && steadyMs() < graceEnds) sleepSync(10);
  // In rounds, since a member can start another between being listed and being killed.
  const giveUpAt = steadyMs() + GRACE_MS;
  while (members.length > 0 && steadyMs() < giveUpAt) {
    members = findMembers(family, members);
    for (const { id } of members) signalProcess(id, 'SIGKILL');
  }
}

/** `lastFound` are the members of a moment ago. */
function findMembers({ root, mark, ownsGroup }: Family, lastFound: ProcessInfo[] = []): ProcessInfo[] {
  const known = [root, ...lastFound.map(({ id }) => id)];
  const earliest = root ? startTicksOf(root) : 0;
  const younger = listProcesses().filter(({ startTicks, pid }) => startTicks >= earliest && pid !== process.pid);
  const members = new Set(
    younger.filter(({ id, pid }) => known.includes(id) || startedWithVariable(pid, FAMILY_VARIABLE, mark)),
  );
  // A group outlives its leader. But long after the root's end, a group with its pid may be a stranger's.
  const isInRootGroup = ({ group }: ProcessInfo): boolean => root !== null && group === pidOf(root);
  if (ownsGroup || [...members, ...lastFound].some(isInRootGroup)) {
    for (const other of younger.filter(isInRootGroup)) members.add(other);
  }
  // A member that has just been killed may have started one more child, which only its group still gives away.
  const leaders = new Set(lastFound.map(({ pid }) => pid));
  for (const other of younger) if (leaders.has(other.group)) members.add(other);
  // A set visits what is added while it is walked, so this reaches every generation.
  for (const { pid } of members) {
    for (const other of younger) if (other.parent === pid || other.group === pid) members.add(other);
  }
  return [...members];
}
