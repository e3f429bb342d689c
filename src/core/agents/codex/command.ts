import { sandboxPath } from '../../process/sandbox-path.js';
import type { Launch } from '../../process/start.js';
import { isObject, type JsonObject } from '../../text/json.js';
import type { CodexJob } from './job.js';
import { readOwnerSettings } from './owner-settings.js';

/** Each of these closes a way out of the sandbox that `--sandbox` alone leaves open. */
const CONFINEMENT: JsonObject = {
  approval_policy: 'never',
  notify: [],
  sandbox_workspace_write: {
    writable_roots: [],
    network_access: false,
    exclude_slash_tmp: true,
    exclude_tmpdir_env_var: true,
  },
  // A login shell would read the owner's profile, and with it every secret exported there.
  allow_login_shell: false,
};

/** On by default, and each acts outside the sandbox or brings the owner's environment back in. */
const FEATURES_OFF = ['hooks', 'plugins', 'apps', 'browser_use', 'computer_use', 'shell_snapshot'];

/**
 * Codex runs `git status` outside its sandbox, and git then starts the filters that the repository's config names. An
 * earlier job may have written that config, so Codex's own git finds no repository. A job's commands do not inherit this.
 */
const NO_REPOSITORY = { GIT_DIR: '/dev/null' };

export function codexCommand({ spec, workspace, sessionId }: CodexJob): Launch {
  const { settings, env } = readOwnerSettings(spec.codexHome);
  const features = {
    ...(settings.features as JsonObject),
    ...Object.fromEntries(FEATURES_OFF.map((name) => [name, false])),
  };
  const overrides = {
    ...settings,
    ...(spec.model && { model: spec.model }),
    ...(spec.effort && { model_reasoning_effort: spec.effort }),
    ...CONFINEMENT,
    shell_environment_policy: { inherit: 'core', set: { PATH: sandboxPath() } },
    features,
  };
  const cwd = String(workspace);
  const args = [
    'exec',
    '--json',
    '--ignore-user-config',
    '--ignore-rules',
    '--skip-git-repo-check',
    // Always stated, and before `resume`: a resumed thread does not remember its mode.
    '--sandbox',
    spec.mode,
    '-C',
    cwd,
    ...Object.entries(overrides).flatMap(([key, value]) => ['-c', `${key}=${toInlineToml(value)}`]),
    ...(spec.resumesJob && sessionId ? ['resume', sessionId] : []),
    '-',
  ];
  return { file: spec.binary, args, env: { ...env, ...NO_REPOSITORY }, cwd };
}

function toInlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toInlineToml).join(',')}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, inner]) => `${JSON.stringify(key)}=${toInlineToml(inner)}`);
  return `{${pairs.join(',')}}`;
}
