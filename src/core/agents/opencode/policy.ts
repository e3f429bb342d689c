import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Bridge } from '../../base/bridge/bridge.js';
import { configuredPath } from '../../base/config/load.js';
import { BridgeError } from '../../base/errors.js';
import { realPath } from '../../base/paths.js';
import { checkPrompt } from '../../jobs/input.js';
import { checkWritable, resolveWorkspace } from '../../workspace/workspace.js';

export type OpenCodeRequest = { prompt: string; workspace: string; model: string };

export function allowedWorkspaces({ home, config }: Bridge): string[] {
  return config.opencode.execution.allowed_workspaces.map((path) => realPath(configuredPath(home, path)));
}

/** Checks a request against the policy that holds now. It runs at submit, and again at approval. */
export function permit(bridge: Bridge, { prompt, workspace, model }: OpenCodeRequest): void {
  const { enabled, max_prompt_chars, allowed_models } = bridge.config.opencode.execution;
  if (!enabled) {
    const action = 'The owner can set opencode.execution.enabled to true.';
    throw new BridgeError('not_configured', 'OpenCode jobs are switched off.', action);
  }
  checkPrompt(prompt, max_prompt_chars);
  checkWorkspace(bridge, workspace);
  if (allowed_models.includes(model)) return;
  throw new BridgeError('policy_denied', 'The owner does not allow that model.', `Use ${allowed_models.join(' or ')}.`);
}

/** `workspace` is a real path. A missing folder gets the answer of a forbidden one, so that a client cannot map the disk. */
export function checkWorkspace(bridge: Bridge, workspace: string): void {
  if (!allowedWorkspaces(bridge).includes(workspace) || resolveWorkspace(workspace) !== workspace) {
    const message = 'workspace is not the absolute path of an existing folder that the owner allows.';
    throw new BridgeError('policy_denied', message, 'Use one that opencode_health lists. Subfolders do not count.');
  }
  const settings = resolve(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'opencode');
  checkWritable(bridge.home, workspace, { "OpenCode's own settings": settings });
}
