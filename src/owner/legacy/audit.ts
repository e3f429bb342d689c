// The old audit history is kept whole in a file that never rotates. Its newest events also join the live log.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { writeSettingsFile } from '../../core/base/config/write-file.js';
import type { Home } from '../../core/base/home.js';
import { isObject, parseJson } from '../../core/base/text/json.js';
import { readLegacyFile } from './source.js';

const MAX_ROTATED_FILES = 30;
/** As many as `bridge_audit_recent` can show. */
const LIVE_EVENTS = 500;

export function auditArchive(home: Home): string {
  return join(home.state, 'legacy/audit.jsonl');
}

/** Oldest first. Broken lines are passed over, as the old bridge does. */
export function readAuditLines(legacy: Home): string[] {
  const rotated = Array.from({ length: MAX_ROTATED_FILES }, (_, index) => `audit.jsonl.${MAX_ROTATED_FILES - index}`);
  return [...rotated, 'audit.jsonl']
    .flatMap((name) => readLegacyFile(join(legacy.state, name))?.text.split('\n') ?? [])
    .filter((line) => isObject(parseJson(line)));
}

/** Drops the lines that `file` has. Events are timed to the microsecond, so equal lines are the same event. */
export function notYetIn(file: string, lines: string[]): string[] {
  const present = new Set(readIfPresent(file).split('\n'));
  return lines.filter((line) => !present.has(line));
}

/** Writes the archive last, since a line counts as imported once it is in the archive. */
export function storeAuditLines({ home, config, audit }: Bridge, lines: string[]): void {
  if (lines.length === 0) return;
  const live = config.audit.enabled ? notYetIn(audit.path, lines.slice(-LIVE_EVENTS)) : [];
  if (live.length > 0) appendFileSync(audit.path, `${live.join('\n')}\n`, { mode: 0o600 });
  writeSettingsFile(auditArchive(home), `${readIfPresent(auditArchive(home))}${lines.join('\n')}\n`);
}

function readIfPresent(file: string): string {
  return existsSync(file) ? readFileSync(file, 'utf8') : '';
}
