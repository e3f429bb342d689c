import { tmpdir } from 'node:os';
import type { Bridge } from '../../base/bridge/bridge.js';
import { CODEX_MODES } from '../../base/config/sections/codex.js';
import { BridgeError } from '../../base/errors.js';
import { sliceChars } from '../../base/text/code-points.js';
import type { JsonObject } from '../../base/text/json.js';
import { basicEnvironment } from '../../os/environment.js';
import { type RunResult, runProgram } from '../../os/run.js';
import { requireCodexPolicies } from './policy.js';
import { findCodex } from './submit.js';

export type CodexHealth = {
  ok: true;
  version: string;
  allowed_workspaces: string[];
  modes: string[];
  workspace_policies: JsonObject[];
  approval_ttl_seconds: number;
  watchdog_interval_seconds: number;
  watchdog: { running: boolean };
  write_approval: string;
  network: string;
};

export async function codexHealth(bridge: Bridge): Promise<CodexHealth> {
  const policies = requireCodexPolicies(bridge);
  const { approval_ttl_seconds, watchdog_interval_seconds, hide_protected_paths } = bridge.config.codex;
  const except = hide_protected_paths ? ', outside protected folders such as ~/.ssh' : '';
  return {
    ok: true,
    version: await codexVersion(bridge),
    allowed_workspaces: policies.map(({ path }) => path),
    modes: [...CODEX_MODES],
    // Deny patterns are only counted, since a client could word its way around them. Variables are only named.
    workspace_policies: policies.map((policy) => ({
      ...policy,
      deny_prompt_patterns: policy.deny_prompt_patterns.length,
      variables: Object.keys(policy.variables),
    })),
    approval_ttl_seconds,
    watchdog_interval_seconds,
    watchdog: { running: bridge.watchdogRunning },
    write_approval: 'Each workspace-write job waits until the owner approves it in a terminal.',
    network: `A job's commands have no network, except in a workspace-write job whose policy has network: true. They can read any file that the owner can${except}.`,
  };
}

export async function codexVersion(bridge: Bridge): Promise<string> {
  const { exitCode, stdout } = await runCodex(bridge, ['--version']);
  if (exitCode === 0) return sliceChars(stdout.toString().trim(), 0, 300);
  throw new BridgeError('agent_error', `\`codex --version\` exited with code ${exitCode}.`, 'Reinstall Codex.');
}

export async function isLoggedIn(bridge: Bridge): Promise<boolean> {
  return (await runCodex(bridge, ['login', 'status'])).exitCode === 0;
}

export function runCodex(bridge: Bridge, args: string[]): Promise<RunResult> {
  const env = basicEnvironment(['DBUS_SESSION_BUS_ADDRESS', 'CODEX_HOME']);
  return runProgram(findCodex(bridge), args, { env, cwd: tmpdir() });
}
