import type { JsonObject } from '../../base/text/json.js';
import type { AgentLaunch, AgentSandbox } from '../../jobs/launch.js';
import { type CodexJob, NO_GRANTS } from './job.js';
import { readOwnerSettings } from './owner-settings.js';
import { sandboxSettings, toOverrides } from './sandbox.js';

/** Codex may neither ask to leave its sandbox, nor run a notify program, which would run outside it. */
const CONFINEMENT: JsonObject = { approval_policy: 'never', notify: [] };

/** These features are on by default. Each of them acts outside the sandbox or brings the owner's environment back in. */
export const FEATURES_OFF: string[] = ['hooks', 'plugins', 'apps', 'browser_use', 'computer_use', 'shell_snapshot'];

/**
 * Codex runs `git status` outside its sandbox, and git then starts the filters that the repository's config names. An
 * earlier job may have written that config, so this variable keeps Codex's own git from finding any repository.
 * A job's commands do not inherit it.
 */
const NO_REPOSITORY = { GIT_DIR: '/dev/null' };

export function codexLaunch({ id, spec, sessionId }: CodexJob, workFolder: string): AgentLaunch {
  const { settings, env } = readOwnerSettings(spec.codexHome);
  const { protectedPaths = [], grants = NO_GRANTS } = spec;
  const access: AgentSandbox = {
    sandbox: 'agent',
    variables: env,
    hidden: protectedPaths,
    writes: spec.mode === 'workspace-write' ? [workFolder] : [],
    network: grants.network,
  };
  const features = {
    ...(settings.features as JsonObject),
    ...Object.fromEntries(FEATURES_OFF.map((name) => [name, false])),
  };
  const overrides = {
    ...settings,
    ...(spec.model && { model: spec.model }),
    ...(spec.effort && { model_reasoning_effort: spec.effort }),
    ...CONFINEMENT,
    features,
  };
  return {
    workFolder,
    access,
    command(folders) {
      // A follow-up needs these too, since a resumed thread does not remember its mode.
      const sandbox = sandboxSettings(access, folders, { ...spec, variables: grants.variables, jobId: id });
      const args = [
        ...['exec', '--json', '--ignore-user-config', '--ignore-rules', '--skip-git-repo-check', '-C', workFolder],
        ...toOverrides({ ...overrides, ...sandbox }),
        ...(spec.resumesJob && sessionId ? ['resume', sessionId] : []),
        '-',
      ];
      return { file: spec.binary, args, env: NO_REPOSITORY };
    },
  };
}
