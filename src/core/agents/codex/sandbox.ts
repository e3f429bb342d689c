// The Codex settings that say what a job's commands may read, write and reach.
import { join } from 'node:path';
import { isObject, type JsonObject } from '../../base/text/json.js';
import { hiddenPaths } from './hidden-paths.js';
import type { Sandbox } from './job.js';
import { GUARDED_NAMES } from './placeholders.js';
import { prepareShell, startupFolder } from './shell.js';

const PROFILE = 'bridge_job';

export function sandboxSettings(sandbox: Sandbox, workspace: string, tempFolder: string): JsonObject {
  return {
    // These two hold where there is no profile. The `--sandbox` flag would say the same, but it cancels a profile.
    sandbox_mode: sandbox.mode,
    sandbox_workspace_write: {
      writable_roots: [tempFolder],
      network_access: sandbox.grants.network,
      exclude_slash_tmp: true,
      exclude_tmpdir_env_var: true,
    },
    ...(sandbox.protectedPaths.length > 0 && {
      default_permissions: PROFILE,
      permissions: { [PROFILE]: profile(sandbox, workspace, tempFolder) },
    }),
    shell_environment_policy: prepareShell(sandbox, tempFolder),
    // A login shell would read the owner's profile, and with it every secret exported there.
    allow_login_shell: false,
  };
}

function profile(sandbox: Sandbox, workspace: string, tempFolder: string): JsonObject {
  const denied = hiddenPaths(sandbox, workspace).flatMap(literally);
  const filesystem = {
    ':root': 'read',
    ':workspace_roots': { '.': sandbox.mode === 'workspace-write' ? 'write' : 'read' },
    ...Object.fromEntries(denied.map((path) => [path, 'deny'])),
    [tempFolder]: 'write',
    // Otherwise Codex puts its placeholders here too, and tools take every temporary folder for part of a repository.
    ...Object.fromEntries(GUARDED_NAMES.map((name) => [join(tempFolder, name), 'write'])),
    [startupFolder(tempFolder)]: 'read',
  };
  return { filesystem, network: { enabled: sandbox.grants.network } };
}

/** Codex takes a path with one of these characters for a pattern, and a pattern matches only files. */
function literally(path: string): string[] {
  const pattern = path.replace(/[*?[\]]/g, '[$&]');
  return pattern === path ? [path] : [pattern, `${pattern}/**`];
}

/** As arguments of `codex`. */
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
