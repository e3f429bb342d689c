import { existsSync } from 'node:fs';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { toBridgeError } from '../../core/base/errors.js';
import { databaseFile } from '../../core/base/store/database.js';
import { countJobs } from '../../core/jobs/queries.js';
import { sweep } from '../../core/jobs/supervisors.js';

/** Delays the first check until after the first replies, so that it never slows a client's handshake. */
const FIRST_LOOK_MS = 1000;
const RETENTION_EVERY_MS = 3_600_000;

/** Replaces lost supervisors, expires drafts and prunes old jobs, on timers that do not keep the process alive. */
export function startWatchdog(bridge: Bridge): void {
  repeat(bridge, sweep, bridge.config.codex.watchdog_interval_seconds * 1000);
  repeat(bridge, applyRetention, RETENTION_EVERY_MS);
  bridge.watchdogRunning = true;
}

async function applyRetention(bridge: Bridge): Promise<void> {
  const { retention, ask } = bridge.config;
  if (countJobs(bridge, 'draft') > 0) await (await import('./draft-close.js')).expireDrafts(bridge);
  if (retention.days !== undefined) await prune(bridge, retention.days);
  if (countJobs(bridge, 'ask') > 0) await prune(bridge, ask.retention_hours / 24, 'ask');
}

async function prune(bridge: Bridge, days: number, agent?: string): Promise<void> {
  const { planPrune, pruneJobs } = await import('./prune.js');
  await pruneJobs(bridge, planPrune(bridge, days, agent), 'retention');
}

function repeat(bridge: Bridge, chore: (bridge: Bridge) => void | Promise<void>, everyMs: number): void {
  const run = async (): Promise<void> => {
    try {
      if (existsSync(databaseFile(bridge.home))) await chore(bridge);
    } catch (cause) {
      const { code, traceId } = toBridgeError(cause);
      bridge.audit.record({
        // hermes-mcp-bridge audited its watchdog under `codex`, and we keep that name.
        component: 'codex',
        action: 'watchdog_error',
        subject: 'watchdog',
        outcome: 'error',
        details: { code, trace_id: traceId },
      });
    }
    setTimeout(run, everyMs).unref();
  };
  setTimeout(run, FIRST_LOOK_MS).unref();
}
