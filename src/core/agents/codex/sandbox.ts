// Turns the description of what a job may read, write and reach into the settings of Codex's own sandbox.
import { join } from 'node:path';
import { isWithin } from '../../base/paths.js';
import { isObject, type JsonObject } from '../../base/text/json.js';
import type { AgentSandbox, Folders } from '../../jobs/launch.js';
import type { Environment } from '../../os/environment.js';
import { hiddenPaths, type KeptVisible } from './hidden-paths.js';
import type { InnerFolders } from './job.js';
import { GUARDED_NAMES } from './placeholders.js';
import { prepareShell, startupFolder } from './shell.js';

const PROFILE = 'bridge_job';

/** `variables` are those that the owner has set for the commands of this workspace's jobs. */
type Details = KeptVisible & { variables: Environment; innerFolders?: InnerFolders; jobId?: string };

export function sandboxSettings(access: AgentSandbox, folders: Folders, details: Details): JsonObject {
  const { workFolder, tempFolder } = folders;
  return {
    // These two apply when no permission profile is set. The `--sandbox` flag would say the same, but it cancels a profile.
    sandbox_mode: access.writes.includes(workFolder) ? 'workspace-write' : 'read-only',
    sandbox_workspace_write: {
      writable_roots: [tempFolder],
      network_access: access.network,
      exclude_slash_tmp: true,
      exclude_tmpdir_env_var: true,
    },
    ...(access.hidden.length > 0 && {
      default_permissions: PROFILE,
      permissions: { [PROFILE]: profile(access, folders, details) },
    }),
    shell_environment_policy: prepareShell(access.network, details.variables, tempFolder, details.jobId),
    // A login shell would read the owner's profile, and with it every secret exported there.
    allow_login_shell: false,
  };
}

function profile(access: AgentSandbox, { workFolder, tempFolder }: Folders, details: Details): JsonObject {
  const hidden = hiddenPaths(access.hidden, details, workFolder);
  // A rule must not open what is closed without it.
  const closed = [...hidden, ...GUARDED_NAMES.map((name) => join(workFolder, name))];
  const inner = Object.entries(details.innerFolders ?? {}).filter(
    ([path]) => !closed.some((outer) => isWithin(outer, path)),
  );
  const writable = [tempFolder, ...inner.flatMap(([path, rule]) => (rule === 'write' ? path : []))];
  const filesystem = {
    ':root': 'read',
    ':workspace_roots': { '.': access.writes.includes(workFolder) ? 'write' : 'read' },
    // Otherwise Codex puts its placeholders in these too, and tools take each of them for part of a repository.
    ...Object.fromEntries(writable.flatMap((path) => GUARDED_NAMES.map((name) => [join(path, name), 'write']))),
    ...Object.fromEntries(inner),
    ...Object.fromEntries(hidden.flatMap(literally).map((path) => [path, 'deny'])),
    [tempFolder]: 'write',
    [startupFolder(tempFolder)]: 'read',
  };
  return { filesystem, network: { enabled: access.network } };
}

/** Codex takes a path with one of these characters for a pattern, and a pattern matches only files. */
function literally(path: string): string[] {
  const pattern = path.replace(/[*?[\]]/g, '[$&]');
  return pattern === path ? [path] : [pattern, `${pattern}/**`];
}

/** The settings as `-c key=value` arguments of `codex`. */
export function toOverrides(settings: JsonObject): string[] {
  return Object.entries(settings).flatMap(([key, value]) => ['-c', `${key}=${toInlineToml(value)}`]);
}

function toInlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toInlineToml).join(',')}]`;
  // TOML's strings are JSON's, except that DEL must be escaped too.
  if (!isObject(value)) return JSON.stringify(value).replaceAll('\x7f', '\\u007f');
  const pairs = Object.entries(value).map(([key, inner]) => `${toInlineToml(key)}=${toInlineToml(inner)}`);
  return `{${pairs.join(',')}}`;
}
