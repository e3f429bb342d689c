import type { Bridge } from '../../base/bridge/bridge.js';
import { configuredPath } from '../../base/config/load.js';
import { CODEX_MODES, type CodexMode, type CodexWorkspace, codexWorkspace } from '../../base/config/sections/codex.js';
import { BridgeError } from '../../base/errors.js';
import type { Home } from '../../base/home.js';
import { isWithin, realPath } from '../../base/paths.js';
import { foldCase } from '../../base/text/fold-case.js';
import { checkPrompt } from '../../jobs/input.js';
import { protectionOf } from '../../workspace/owner-protection.js';
import { checkWritable, resolveWorkspace } from '../../workspace/workspace.js';
import type { Grants } from './job.js';
import { locateCodexHome } from './owner-settings.js';

export type CodexPolicy = Required<CodexWorkspace>;

export type CodexRequest = {
  workspace: string;
  mode: string;
  prompt: string;
  model: string | null;
  effort: string | null;
};

export type Permit = { policy: CodexPolicy; workspace: string; mode: CodexMode };

const SEE_HEALTH = 'codex_health lists what the owner allows.';

/** Each workspace's policy, with its real path and with the general settings filled in. */
export function codexPolicies({ config: { codex }, home }: Bridge): CodexPolicy[] {
  const { max_prompt_chars, max_runtime_seconds, allowed_models, allowed_reasoning_efforts } = codex;
  const general = { max_prompt_chars, max_runtime_seconds, allowed_models, allowed_reasoning_efforts };
  const workspaces = codex.workspaces ?? codex.allowed_workspaces.map((path) => codexWorkspace.parse({ path }));
  return workspaces.map((own) => ({ ...general, ...own, path: realPath(configuredPath(home, own.path)) }));
}

export function requireCodexPolicies(bridge: Bridge): CodexPolicy[] {
  if (!bridge.config.codex.enabled) {
    throw new BridgeError('not_configured', 'Codex is switched off.', 'The owner can set codex.enabled to true.');
  }
  const policies = codexPolicies(bridge);
  if (policies.length > 0) return policies;
  const action = 'The owner can add one with `bridge workspace add DIR`.';
  throw new BridgeError('not_configured', 'No Codex workspace is configured.', action);
}

/** Checks a request against the policy that holds now. It runs at submit, and again at approval. */
export function permit(bridge: Bridge, request: CodexRequest): Permit {
  const policies = requireCodexPolicies(bridge);
  const mode = CODEX_MODES.find((known) => known === request.mode);
  if (!mode) throw deny('mode must be read-only or workspace-write; danger-full-access is never allowed.');

  // One answer for a missing folder and a forbidden one, so that a client cannot map the disk.
  const workspace = resolveWorkspace(request.workspace);
  const covering = policies.filter(({ path }) => workspace && isWithin(path, workspace));
  const [policy] = covering.sort((a, b) => b.path.length - a.path.length);
  if (!workspace || !policy)
    throw deny('workspace is not the absolute path of an existing folder that the owner allows.');
  if (!policy.modes.includes(mode)) throw deny(`The policy of ${policy.path} does not allow the mode ${mode}.`);
  // Only the owner can put a workspace in a protected folder, by naming a part of that folder in the config.
  const holders = protectedFromCodex(bridge).filter((path) => isWithin(path, workspace));
  if (holders.some((path) => isWithin(policy.path, path)))
    throw deny('workspace lies in a folder that is protected, since such folders hold secrets.');
  if (mode === 'workspace-write') checkCodexMayWrite(bridge.home, workspace);

  checkPrompt(request.prompt, policy.max_prompt_chars);
  const prompt = foldCase(request.prompt);
  if (policy.deny_prompt_patterns.some((pattern) => prompt.includes(foldCase(pattern)))) {
    throw new BridgeError('policy_denied', 'The prompt holds a text that the owner denies here.', 'Ask the owner.');
  }
  checkOverride('model', request.model, policy.allowed_models);
  checkOverride('reasoning_effort', request.effort, policy.allowed_reasoning_efforts);
  return { policy, workspace, mode };
}

/** `also` is for paths that another process found, whose environment may name other homes. */
export function protectedFromCodex(bridge: Bridge, also: string[] = []): string[] {
  return bridge.config.codex.hide_protected_paths ? [...new Set([...protectionOf(bridge).paths, ...also])] : [];
}

/** Nobody reviews a read-only job, so it never gets the network. */
export function grantsOf({ network, variables }: CodexPolicy, mode: CodexMode): Grants {
  return { network: network && mode === 'workspace-write', variables };
}

/** A job keeps the grants that its approval shows. It gets none that came later, and may not keep one that was withdrawn. */
export function stillGrants(policy: CodexPolicy, { network, variables }: Grants): boolean {
  const unchanged = Object.entries(variables).every(([name, value]) => policy.variables[name] === value);
  return unchanged && (policy.network || !network);
}

export function checkCodexMayWrite(home: Home, workspace: string): void {
  checkWritable(home, workspace, { "Codex's own settings": locateCodexHome() });
}

function checkOverride(name: string, value: string | null, allowed: string[]): void {
  if (value === null || allowed.includes(value)) return;
  const choices = allowed.length > 0 ? `Use one of ${allowed.join(', ')}, or leave it out.` : 'Leave it out.';
  throw new BridgeError('policy_denied', `The owner does not allow that ${name} in this workspace.`, choices);
}

function deny(message: string): BridgeError {
  return new BridgeError('policy_denied', message, SEE_HEALTH);
}
