// Finds a sandbox's processes from its folder alone, so it makes no difference who started them. A job can change its
// session, parent and variables, but not its mounts.
import { setTimeout as sleep } from 'node:timers/promises';
import { steadyMs } from '../../base/clock.js';
import { isAlive, listProcesses, type ProcessId, readProcFile, signalProcess } from '../identity.js';
import { forwarderTarget, runTarget, type Sandbox } from './sandbox.js';

/** A `starter` is bubblewrap, outside or inside, or the forwarder. */
type Member = { id: ProcessId; inside: boolean; starter: boolean };

const GRACE_MS = 2000;

export function isSandboxRunning(sandbox: Pick<Sandbox, 'folder'>): boolean {
  return findMembers(sandbox).length > 0;
}

/** Sends `request` to the program, gives it time to end, then kills all that is left. Says whether all of it is gone. */
export async function endSandbox(
  sandbox: Pick<Sandbox, 'folder'>,
  request: NodeJS.Signals = 'SIGTERM',
): Promise<boolean> {
  let members = findMembers(sandbox);
  // The forwarder passes the signal on. bubblewrap's outer process would die of it, and lose the exit code.
  for (const { id, inside, starter } of members) if (inside && starter) signalProcess(id, request);
  const outer = members.filter(({ inside }) => !inside);
  const graceEnds = steadyMs() + GRACE_MS;
  while (outer.some(({ id }) => isAlive(id)) && steadyMs() < graceEnds) await sleep(10);

  // One of them is the sandbox's first process. With it the kernel ends the rest, however fast they multiply.
  const giveUpAt = steadyMs() + GRACE_MS;
  while (members.length > 0 && steadyMs() < giveUpAt) {
    for (const { id } of members) signalProcess(id, 'SIGKILL');
    await sleep(10);
    // A process that is dying has no mounts any more, though the rest may still be running.
    members = members.filter(({ id }) => isAlive(id));
    if (members.length === 0) members = findMembers(sandbox);
  }
  return members.length === 0;
}

function findMembers(sandbox: Pick<Sandbox, 'folder'>): Member[] {
  const [mount, lastArgument] = [` ${runTarget(sandbox)} `, `\0${forwarderTarget(sandbox)}\0`];
  return listProcesses()
    .map(({ id, pid }) => ({
      id,
      inside: readProcFile(pid, 'mountinfo')?.includes(mount) ?? false,
      starter: readProcFile(pid, 'cmdline')?.endsWith(lastArgument) ?? false,
    }))
    .filter(({ inside, starter }) => inside || starter);
}
