// The operator's events in the audit log. They hold names, lengths and hashes, and never content.
import { basename } from 'node:path';
import type { AuditEvent } from '../../core/base/audit/log.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import type { BridgeError } from '../../core/base/errors.js';
import { clip } from '../../core/base/text/code-points.js';
import { digString, isObject, type JsonObject } from '../../core/base/text/json.js';
import { fingerprint } from './change.js';
import type { Operator } from './operator.js';
import { REFUSALS } from './refusals.js';

export type Attempt = { tool: string; args: JsonObject; dryRun: boolean; result?: JsonObject; error?: BridgeError };

const NAMES = ['profile', 'source_profile', 'target_profile', 'job_id'];
const CONTENTS = ['content', 'file_content', 'new_string', 'command'];
const SEARCHED_EVENTS = 5000;

export function recordAttempt(operator: Operator, { tool, args, dryRun, result, error }: Attempt): void {
  const { level, apply_mode } = operator.settings;
  const success = !error && result?.success !== false;
  const failure = error && error.code in REFUSALS ? 'refused' : 'failed';
  const applied = dryRun ? 'previewed' : 'applied';
  const outcome = success ? applied : failure;
  // A command that failed may still have changed something.
  const changed = !dryRun && !error && result?.changed !== false;
  const facts = { level, apply_mode, dry_run: dryRun, success, changed, error: error?.code, trace_id: error?.traceId };
  const details = { ...facts, ...describeArguments(operator, tool, args) };
  operator.bridge.audit.record({ component: 'operator', action: 'call', subject: tool, outcome, details });
}

/** Oldest first. A signed-in remote client sees only its own events. */
export function recentEvents(bridge: Bridge, limit: number): JsonObject[] {
  const events = bridge.audit.recent(SEARCHED_EVENTS).events.filter(({ component }) => component === 'operator');
  return events.slice(-limit).map(({ time, subject, outcome, client, details }) => ({
    timestamp: time,
    tool: subject,
    summary: outcome,
    client,
    ...(isObject(details) ? details : {}),
  }));
}

function describeArguments(operator: Operator, tool: string, args: JsonObject): AuditEvent['details'] {
  const named = (argument: string): string | undefined => {
    const text = digString(args, argument);
    return text && clip(operator.mask(text), 100);
  };
  const path = digString(args, 'path') ?? digString(args, 'file_path') ?? digString(args, 'workdir');
  const prompt = digString(args, 'prompt');
  const content = CONTENTS.map((argument) => digString(args, argument)).find((text) => text !== undefined);
  return {
    ...Object.fromEntries(NAMES.map((argument) => [argument, named(argument)])),
    key: named('key') ?? named('key_path'),
    skill_name: tool.startsWith('hermes_skill') ? named('name') : undefined,
    path_summary: path && `${clip(operator.mask(basename(path)), 100)} (${path.length} characters)`,
    ...(prompt !== undefined && fingerprint('prompt', prompt)),
    ...(content !== undefined && fingerprint('content', content)),
  };
}
