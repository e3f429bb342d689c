import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Bridge } from '../../base/bridge/bridge.js';
import { BridgeError } from '../../base/errors.js';
import { checkPrompt } from '../../jobs/input.js';
import { listGrants, permitWorkspace } from '../../workspace/grants.js';

export type OpenCodeRequest = { prompt: string; workspace: string; model: string };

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

/** `workspace` must be the real path of a granted folder itself: an OpenCode job may not start in a subfolder. */
export function checkWorkspace(bridge: Bridge, workspace: string): void {
  const settings = resolve(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'opencode');
  const grants = listGrants(bridge, 'opencode').filter(({ path }) => path === workspace);
  permitWorkspace(bridge, grants, {
    asked: workspace,
    mode: 'workspace-write',
    action: 'Use one that opencode_health lists. Subfolders do not count.',
    agentSettings: { "OpenCode's own settings": settings },
  });
}
