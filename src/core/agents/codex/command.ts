import type { JsonObject } from '../../base/text/json.js';
import type { Launch } from '../../os/start.js';
import { type CodexJob, NO_GRANTS } from './job.js';
import { readOwnerSettings } from './owner-settings.js';
import { sandboxSettings, toOverrides } from './sandbox.js';

/** Each of these closes a way around the sandbox. */
const CONFINEMENT: JsonObject = { approval_policy: 'never', notify: [] };

/** On by default, and each acts outside the sandbox or brings the owner's environment back in. */
const FEATURES_OFF = ['hooks', 'plugins', 'apps', 'browser_use', 'computer_use', 'shell_snapshot'];

/**
 * Codex runs `git status` outside its sandbox, and git then starts the filters that the repository's config names. An
 * earlier job may have written that config, so Codex's own git finds no repository. A job's commands do not inherit this.
 */
const NO_REPOSITORY = { GIT_DIR: '/dev/null' };

export function codexCommand({ spec, workspace, sessionId }: CodexJob, tempFolder: string): Launch {
  const { settings, env } = readOwnerSettings(spec.codexHome);
  const features = {
    ...(settings.features as JsonObject),
    ...Object.fromEntries(FEATURES_OFF.map((name) => [name, false])),
  };
  const cwd = String(workspace);
  const overrides = {
    ...settings,
    ...(spec.model && { model: spec.model }),
    ...(spec.effort && { model_reasoning_effort: spec.effort }),
    ...CONFINEMENT,
    // Stated for a follow-up too: a resumed thread does not remember its mode.
    ...sandboxSettings({ protectedPaths: [], grants: NO_GRANTS, ...spec }, cwd, tempFolder),
    features,
  };
  const args = [
    'exec',
    '--json',
    '--ignore-user-config',
    '--ignore-rules',
    '--skip-git-repo-check',
    '-C',
    cwd,
    ...toOverrides(overrides),
    ...(spec.resumesJob && sessionId ? ['resume', sessionId] : []),
    '-',
  ];
  return { file: spec.binary, args, env: { ...env, ...NO_REPOSITORY }, cwd };
}
