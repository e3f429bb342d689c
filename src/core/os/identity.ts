import { readdirSync, readFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { attempt } from '../base/attempt.js';
import { unsupportedReason } from './system.js';

/** `pid:start ticks:boot id`. Linux reuses pids, so a pid alone could name another process later. */
export type ProcessId = string;

export type ProcessInfo = {
  id: ProcessId;
  pid: number;
  parent: number;
  group: number;
  startTicks: number;
  zombie: boolean;
  kernelThread: boolean;
};

const TICKS_PER_SECOND = 100;
const PF_KTHREAD = 0x20_0000;

let bootId: string | undefined;

export function currentBoot(): string {
  bootId ??= unsupportedReason() ? 'unknown' : readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
  return bootId;
}

export function inspectProcess(pid: number): ProcessInfo | undefined {
  const stat = readProcFile(pid, 'stat');
  if (!stat) return undefined;
  // The second field is the program's name, which may hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const startTicks = Number(fields[19]);
  return {
    id: `${pid}:${startTicks}:${currentBoot()}`,
    pid,
    parent: Number(fields[1]),
    group: Number(fields[2]),
    startTicks,
    zombie: fields[0] === 'Z' || fields[0] === 'X',
    kernelThread: (Number(fields[6]) & PF_KTHREAD) !== 0,
  };
}

export function identify(pid: number | undefined): ProcessId | undefined {
  return pid === undefined ? undefined : inspectProcess(pid)?.id;
}

export function pidOf(id: ProcessId): number {
  return Number.parseInt(id, 10);
}

export function startTicksOf(id: ProcessId): number {
  return Number(id.split(':')[1]);
}

/** Works for a process that has ended too. The result can be negative for a process of an earlier boot. */
export function secondsSinceStart(id: ProcessId): number {
  return uptime() - startTicksOf(id) / TICKS_PER_SECOND;
}

export function isAlive(id: ProcessId | null): boolean {
  const info = id === null ? undefined : inspectProcess(pidOf(id));
  return info !== undefined && info.id === id && !info.zombie;
}

/** Does nothing if the process is gone, even when its pid is in use again. */
export function signalProcess(id: ProcessId, signal: NodeJS.Signals): void {
  // It fails if it has just ended, or belongs to another user. Callers check for themselves whether it is gone.
  attempt(() => isAlive(id) && process.kill(pidOf(id), signal));
}

/** Those that run a program. On an idle machine, the kernel's own threads would make up most of the list. */
export function listProcesses(): ProcessInfo[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((name) => inspectProcess(Number(name)) ?? [])
    .filter(({ zombie, kernelThread }) => !zombie && !kernelThread);
}

/** The command line of a running process, its program first. Empty for a process that is gone. */
export function argumentsOf(pid: number): string[] {
  return readProcFile(pid, 'cmdline')?.split('\0').slice(0, -1) ?? [];
}

export function startedWithVariable(pid: number, name: string, value: string): boolean {
  return readProcFile(pid, 'environ')?.split('\0').includes(`${name}=${value}`) ?? false;
}

/** The variables that a process was started with. There are none if it has ended, or is another user's. */
export function environmentOf(id: ProcessId | null): Record<string, string> {
  const text = id === null ? undefined : readProcFile(pidOf(id), 'environ');
  // Checked after reading, since the pid may have passed to another process.
  if (!text || !isAlive(id)) return {};
  return Object.fromEntries(text.split('\0').map((entry) => entry.split(/=(.*)/s, 2)));
}

export function readProcFile(pid: number, name: string): string | undefined {
  return attempt(() => readFileSync(`/proc/${pid}/${name}`, 'utf8'));
}
