import { statSync } from 'node:fs';
import type { AuditStatus } from '../../core/base/audit/log.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { toBridgeError } from '../../core/base/errors.js';
import type { JsonObject } from '../../core/base/text/json.js';
import { countJobs } from '../../core/jobs/queries.js';
import { type Capacity, observeCapacity } from './contexts/capacity.js';
import { handsHealth } from './hands/hands.js';

export type Diagnostics = { hermes: JsonObject; codex: JsonObject; local_hands: JsonObject };

export type BridgeStatus = Diagnostics & { ok: boolean; contexts: { explicit_only: true; registry: Capacity } };

/** Uses only the home's own data. No agent is contacted. */
export async function bridgeStatus(bridge: Bridge): Promise<BridgeStatus> {
  const { hermes, codex } = bridge.config;
  const capacity = observeCapacity(bridge);
  const ok = capacity.state === 'ok';
  const local = { ok: true, upstream_checked: false, ...storage(bridge) };
  return {
    ok,
    hermes: {
      ...local,
      enabled: hermes.enabled,
      registered_runs: ok ? countJobs(bridge, 'hermes') : null,
      stale_run_seconds: hermes.stale_run_seconds,
      approval_stale_seconds: hermes.approval_stale_seconds,
      config_warnings: bridge.configWarnings,
    },
    codex: {
      ...local,
      enabled: codex.enabled,
      registered_jobs: ok ? countJobs(bridge, 'codex') : null,
      watchdog: { running: bridge.watchdogRunning, interval_seconds: codex.watchdog_interval_seconds },
    },
    local_hands: { ...(await handsHealth(bridge)), upstream_checked: false },
    contexts: { explicit_only: true, registry: capacity },
  };
}

/** Asks each agent for its health. An agent that is down is reported in the result, not thrown. */
export async function diagnose(bridge: Bridge): Promise<Diagnostics> {
  const [hermes, codex, hands] = await Promise.all([
    orFailure(async () => (await import('../../core/agents/hermes/health.js')).hermesHealth(bridge)),
    orFailure(async () => (await import('../../core/agents/codex/health.js')).codexHealth(bridge)),
    orFailure(() => handsHealth(bridge)),
  ]);
  const { audit, state } = storage(bridge);
  const shared = { config_warnings: bridge.configWarnings, audit };
  return {
    hermes: { hermes, ...shared, state },
    codex: { codex, ...shared, state },
    local_hands: { local_hands: hands, ...shared },
  };
}

function storage(bridge: Bridge): { audit: AuditStatus; state: { directory: string; mode: string | null } } {
  const stats = statSync(bridge.home.state, { throwIfNoEntry: false });
  const mode = stats ? `0o${(stats.mode & 0o777).toString(8)}` : null;
  return { audit: bridge.audit.status(), state: { directory: bridge.home.state, mode } };
}

async function orFailure(check: () => Promise<object>): Promise<object> {
  try {
    return await check();
  } catch (cause) {
    const { code, message, action } = toBridgeError(cause);
    return { ok: false, error: message, code, action };
  }
}
