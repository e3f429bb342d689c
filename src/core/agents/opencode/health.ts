import type { Bridge } from '../../base/bridge/bridge.js';
import { allowedWorkspaces } from './policy.js';
import { probeOpenCode } from './program.js';

export type OpenCodeHealth = {
  ok: true;
  enabled: true;
  version: string;
  binary: string;
  version_timeout_seconds: number;
  max_output_bytes: number;
  probe: string;
  execution_scope: string;
  runner_scope: string;
  allowed_workspaces: string[];
  allowed_models: string[];
  require_approval: boolean;
};

export async function opencodeHealth(bridge: Bridge): Promise<OpenCodeHealth> {
  const { version, binary } = await probeOpenCode(bridge);
  const { version_timeout_seconds, max_output_bytes, execution } = bridge.config.opencode;
  return {
    ok: true,
    enabled: true,
    version,
    binary,
    version_timeout_seconds,
    max_output_bytes,
    probe: 'Only `opencode --version` ran. It shows nothing about logins or models.',
    execution_scope: execution.enabled
      ? "Jobs have no sandbox. They start in an allowed folder, and act with the owner's rights anywhere."
      : 'Jobs are switched off. The owner can set opencode.execution.enabled to true.',
    runner_scope: "One job runs at a time, under OpenCode's own permission rules. Nothing is approved automatically.",
    allowed_workspaces: execution.enabled ? allowedWorkspaces(bridge) : [],
    allowed_models: execution.enabled ? execution.allowed_models : [],
    require_approval: execution.require_approval,
  };
}
