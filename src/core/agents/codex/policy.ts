import type { Bridge } from '../../base/bridge/bridge.js';
import { CODEX_MODES, type CodexMode, type CodexWorkspace, codexWorkspace } from '../../base/config/sections/codex.js';
import { BridgeError } from '../../base/errors.js';
import { foldCase } from '../../base/text/fold-case.js';
import { checkPrompt } from '../../jobs/input.js';
import { checkWritable, type Grant, listGrants, permitWorkspace } from '../../workspace/grants.js';
import { protectionOf } from '../../workspace/owner-protection.js';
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

/** A workspace's policy, with its real path and with the general settings filled in. */
function policyOf({ config: { codex } }: Bridge, { index, path }: Grant): CodexPolicy {
  const { max_prompt_chars, max_runtime_seconds, allowed_models, allowed_reasoning_efforts } = codex;
  const own = codex.workspaces?.[index] ?? codexWorkspace.parse({ path });
  return { max_prompt_chars, max_runtime_seconds, allowed_models, allowed_reasoning_efforts, ...own, path };
}

export function requireCodexPolicies(bridge: Bridge): CodexPolicy[] {
  if (!bridge.config.codex.enabled) {
    throw new BridgeError('not_configured', 'Codex is switched off.', 'The owner can set codex.enabled to true.');
  }
  const policies = listGrants(bridge, 'codex').map((grant) => policyOf(bridge, grant));
  if (policies.length > 0) return policies;
  const action = 'The owner can add one with `bridge workspace add DIR`.';
  throw new BridgeError('not_configured', 'No Codex workspace is configured.', action);
}

/** Checks a request against the policy that holds now. It runs at submit, and again at approval. */
export function permit(bridge: Bridge, request: CodexRequest): Permit {
  requireCodexPolicies(bridge);
  const mode = CODEX_MODES.find((known) => known === request.mode);
  if (!mode) throw deny('mode must be read-only, workspace-write or draft; danger-full-access is never allowed.');

  const question = { asked: request.workspace, mode, action: SEE_HEALTH, agentSettings: codexSettings() };
  const { workspace, grant } = permitWorkspace(bridge, listGrants(bridge, 'codex'), question);
  const policy = policyOf(bridge, grant);

  checkPrompt(request.prompt, policy.max_prompt_chars);
  checkNotDenied(policy, request.prompt);
  checkOverride('model', request.model, policy.allowed_models);
  checkOverride('reasoning_effort', request.effort, policy.allowed_reasoning_efforts);
  return { policy, workspace, mode };
}

/**
 * Holds a sandboxed job to the limits that the owner wrote for its workspace. Denied texts bind every agent. The lists
 * of models and efforts bind only Codex, and only if they name any: such a job may choose its model by default.
 */
export function checkWrittenLimits(
  bridge: Bridge,
  grant: Grant,
  { agent, prompt, model, effort }: Pick<CodexRequest, 'prompt' | 'model' | 'effort'> & { agent: string },
): void {
  const policy = policyOf(bridge, grant);
  checkNotDenied(policy, prompt);
  if (agent !== 'codex') return;
  if (policy.allowed_models.length > 0) checkOverride('model', model, policy.allowed_models);
  if (policy.allowed_reasoning_efforts.length > 0) checkOverride('effort', effort, policy.allowed_reasoning_efforts);
}

/** What Codex's sandbox must hide. `also` adds the paths that the server found, whose CODEX_HOME may differ from ours. */
export function protectedFromCodex(bridge: Bridge, also: string[] = []): string[] {
  return bridge.config.codex.hide_protected_paths ? [...new Set([...protectionOf(bridge).paths, ...also])] : [];
}

/** Nobody reviews a read-only job, so it never gets the network. */
export function grantsOf({ network, variables }: CodexPolicy, mode: CodexMode): Grants {
  return { network: network && mode === 'workspace-write', variables };
}

/** Whether the policy still allows the network and variables that a waiting job was given when it was submitted. */
export function stillGrants(policy: CodexPolicy, { network, variables }: Grants): boolean {
  const unchanged = Object.entries(variables).every(([name, value]) => policy.variables[name] === value);
  return unchanged && (policy.network || !network);
}

export function checkCodexMayWrite(bridge: Bridge, workspace: string): void {
  checkWritable(bridge, workspace, codexSettings());
}

function codexSettings(): Record<string, string> {
  return { "Codex's own settings": locateCodexHome() };
}

function checkNotDenied(policy: CodexPolicy, text: string): void {
  const prompt = foldCase(text);
  if (policy.deny_prompt_patterns.some((pattern) => prompt.includes(foldCase(pattern)))) {
    throw new BridgeError('policy_denied', 'The prompt holds a text that the owner denies here.', 'Ask the owner.');
  }
}

function checkOverride(name: string, value: string | null, allowed: string[]): void {
  if (value === null || allowed.includes(value)) return;
  const choices = allowed.length > 0 ? `Use one of ${allowed.join(', ')}, or leave it out.` : 'Leave it out.';
  throw new BridgeError('policy_denied', `The owner does not allow that ${name} in this workspace.`, choices);
}

function deny(message: string): BridgeError {
  return new BridgeError('policy_denied', message, SEE_HEALTH);
}
