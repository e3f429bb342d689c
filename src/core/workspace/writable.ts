import { configuredPath } from '../base/config/load.js';
import type { Config } from '../base/config/schema.js';
import type { Home } from '../base/home.js';
import { realPath } from '../base/paths.js';

/** The real paths of the folders that the settings open for writing. */
export function writableFolders(home: Home, config: Config): string[] {
  const { codex, opencode, worker, operator } = config;
  const forCodex =
    codex.workspaces?.filter(({ modes }) => modes.includes('workspace-write')).map(({ path }) => path) ??
    codex.allowed_workspaces;
  const operatorWrites =
    operator.enabled && operator.apply_mode === 'direct' && ['workspace', 'owner'].includes(operator.level);
  return [
    ...(codex.enabled ? forCodex : []),
    ...(opencode.execution.enabled ? opencode.execution.allowed_workspaces : []),
    ...(worker.trusted_full.enabled ? worker.trusted_full.working_roots : []),
    ...(operatorWrites ? operator.allowed_paths : []),
  ].map((path) => realPath(configuredPath(home, path)));
}
