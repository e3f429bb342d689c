import { join } from 'node:path';
import { sha256 } from '../../base/text/sha256.js';
import type { Environment } from '../environment.js';

/** All that a job may see and reach. It is plain JSON, so that another process can take the job over. */
export type Sandbox = {
  /** Private to this sandbox, and kept between its runs. It holds the job's home, /tmp, sockets and overlay changes. */
  folder: string;
  /** Where the job's home appears: the path of the owner's, so that toolchains are found where they expect to be. */
  home: string;
  /** Where the program starts. */
  cwd: string;
  /** In any order. */
  mounts: Mount[];
  /** Paths of the host that are covered wherever the system, a share or an overlay would show them. */
  hidden: string[];
  variables: Environment;
  /** Ports of the job's own loopback, by the name under which `listenForSandbox` answers them. */
  ports: Record<string, number>;
  /** A port on which the job listens, and which `openEntrance` makes reachable from the host. */
  entrance?: number;
  /** Ends the sandbox when the process that started it dies. */
  tied?: true;
  /** The sandbox is built, but its program starts only after one byte on stdin. If stdin ends first, it never does. */
  held?: boolean;
  caps: Caps;
  support: Support;
};

/**
 * Shows the host's `source` at `target`. The job writes straight into a `copy`. What it writes to an `overlay` goes to
 * the sandbox's folder. A `share` is a read-only file or folder, and is left out if it does not exist.
 */
export type Mount = { kind: 'copy' | 'overlay' | 'share'; source: string; target: string };

export type Caps = { diskBytes: number; memoryBytes: number; processes: number };

/** What `probeSandbox` found to work here. Programs are given by their absolute paths. */
export type Support = { bwrap: string; overlays: boolean; prlimit?: string; systemdRun?: string };

/** What the forwarder is told. It travels in a file, since any user can read a command line. */
export type Plan = { file: string; args: string[]; env: Environment } & Pick<Sandbox, 'ports' | 'entrance' | 'held'>;

/** The name of the socket behind a sandbox's `entrance`. */
export const ENTRANCE = 'entrance';

/** The proxy is in every sandbox. Its port is not the usual 3128, which a project's own tests may want. */
export const PROXY = { name: 'proxy', port: 13128 } as const;

export function homeFolder({ folder }: Pick<Sandbox, 'folder'>): string {
  return join(folder, 'home');
}

/** Its `upper` holds what the job has written to the overlay at `target`. */
export function overlayFolder({ folder }: Pick<Sandbox, 'folder'>, target: string): string {
  return join(folder, 'overlays', sha256(target).slice(0, 16));
}

/**
 * Holds the sockets, the forwarder and its plan, and is read-only inside. The folder is mounted rather than each
 * socket, so that a new supervisor can listen in the place of a lost one.
 */
export function runFolder({ folder }: Pick<Sandbox, 'folder'>): string {
  return join(folder, 'run');
}

/** Where the job sees `runFolder`. No other sandbox has this mount, so it tells which processes are inside. */
export function runTarget({ folder }: Pick<Sandbox, 'folder'>): string {
  return `/run/sandbox-${sha256(folder).slice(0, 24)}`;
}

export function forwarderTarget(sandbox: Pick<Sandbox, 'folder'>): string {
  return join(runTarget(sandbox), 'forwarder.cjs');
}

/** Shows a path of the host read-only, at its own place unless `target` names another. */
export function shareOf(source: string, target: string = source): Mount {
  return { kind: 'share', source, target };
}
