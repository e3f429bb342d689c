import { release } from 'node:os';
import { MIB } from '../../base/text/sizes.js';
import { basicEnvironment, type Environment } from '../environment.js';
import type { Caps, Sandbox } from './sandbox.js';

type Capped = Pick<Sandbox, 'caps' | 'support'>;

export type CapStatement = { cap: 'disk' | 'memory' | 'processes'; holds: boolean; text: string };

export const DEFAULT_CAPS: Caps = { diskBytes: 10_240 * MIB, memoryBytes: 8192 * MIB, processes: 2048 };

const isRoot = (): boolean => process.getuid?.() === 0;

/** Runs the rest of a command line in a control group of its own, under the same pid. */
export function scopeCommand({ caps, support }: Capped): string[] {
  if (!support.systemdRun) return [];
  const limits = [`MemoryMax=${caps.memoryBytes}`, 'MemorySwapMax=0', `TasksMax=${caps.processes}`];
  const options = [isRoot() ? '--system' : '--user', '--scope', '--quiet', '--collect'];
  return [support.systemdRun, ...options, ...limits.map((limit) => `--property=${limit}`), '--'];
}

/** How systemd-run finds the owner's systemd. */
export function scopeVariables({ support }: Capped): Environment {
  if (!support.systemdRun) return {};
  return { XDG_RUNTIME_DIR: basicEnvironment().XDG_RUNTIME_DIR ?? `/run/user/${process.getuid?.()}` };
}

/**
 * For use inside the sandbox, where only the job's own processes count. There is no limit on memory here: it would
 * count addresses, of which Node, Bun and Java reserve far more than they use.
 */
export function limitsCommand({ caps, support }: Capped): string[] {
  if (!support.prlimit) return [];
  const processes = countsProcessesApart() ? [`--nproc=${caps.processes}`] : [];
  return [support.prlimit, '--core=0', `--fsize=${caps.diskBytes}`, ...processes, '--'];
}

/** The kernel exempts root. Before Linux 5.14, it counted all of the owner's processes against the job. */
function countsProcessesApart(): boolean {
  return !isRoot() && release().localeCompare('5.14', 'en', { numeric: true }) >= 0;
}

/** Which caps the system enforces here. The size of the whole folder is for the caller to watch, by `measureSandbox`. */
export function describeCaps({ caps, support }: Capped): CapStatement[] {
  const size = (bytes: number): string => `${Math.round(bytes / MIB)} MiB`;
  const state = (cap: CapStatement['cap'], holds: boolean, yes: string, no: string): CapStatement => ({
    cap,
    holds,
    text: holds ? yes : no,
  });
  const [scope, limits] = [Boolean(support.systemdRun), Boolean(support.prlimit)];
  return [
    state(
      'disk',
      limits,
      `No file of a job can grow past ${size(caps.diskBytes)}.`,
      'The size of a file is not capped: that needs prlimit, from util-linux.',
    ),
    state(
      'memory',
      scope,
      `A job can use ${size(caps.memoryBytes)} of memory.`,
      'Memory is not capped: that needs a systemd that can limit a scope of yours.',
    ),
    state(
      'processes',
      scope || (limits && countsProcessesApart()),
      `A job can run ${caps.processes} processes and threads.`,
      'Processes are not capped: that needs systemd, or prlimit and Linux 5.14 under a user other than root.',
    ),
  ];
}
