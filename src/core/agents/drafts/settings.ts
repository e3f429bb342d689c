// What the config's `jobs` section gives to sandboxed jobs.
import { Bridge } from '../../base/bridge/bridge.js';
import { configuredPath } from '../../base/config/load.js';
import type { Config } from '../../base/config/schema.js';
import type { Home } from '../../base/home.js';
import { isWithin, realPath } from '../../base/paths.js';
import { MIB } from '../../base/text/sizes.js';
import type { Caps } from '../../os/sandbox/sandbox.js';

export type Extras = { hosts: string[]; paths: string[]; variables: string[] };

/** The sum of the entries that cover a workspace's real path. An inner entry's variables come last, and so win. */
export function extrasOf(bridge: Bridge, workspace: string): Extras {
  const entries = workspaceEntries(bridge)
    .filter(({ path }) => isWithin(path, workspace))
    .sort((one, other) => one.path.length - other.path.length);
  return {
    hosts: [...new Set(entries.flatMap((entry) => entry.allowed_hosts))],
    paths: [
      ...new Set(entries.flatMap((entry) => entry.shared_paths).map((path) => configuredPath(bridge.home, path))),
    ],
    variables: entries.flatMap((entry) => entry.shared_variables),
  };
}

/** The entries of `jobs.workspaces` in the config's order, each with its real path. */
export function workspaceEntries({ home, config }: Bridge): Config['jobs']['workspaces'] {
  return config.jobs.workspaces.map((entry) => ({ ...entry, path: realPath(configuredPath(home, entry.path)) }));
}

export function capsOf({ jobs }: Config): Caps {
  return { diskBytes: jobs.max_disk_mib * MIB, memoryBytes: jobs.max_memory_mib * MIB, processes: jobs.max_processes };
}

/** For a supervisor. Each call gives the hosts that the config allows then, and throws if it cannot be read. */
export function watchHosts(home: Home, workspace: string): () => string[] {
  const bridge = new Bridge(home);
  return () => extrasOf(bridge, workspace).hosts;
}
