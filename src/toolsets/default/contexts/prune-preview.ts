import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { now, toIsoTime } from '../../../core/base/clock.js';
import { BridgeError } from '../../../core/base/errors.js';
import { Database } from '../../../core/base/store/database.js';

export type PrunePreview = {
  ok: true;
  mode: 'preview_only';
  cutoff_utc: string;
  older_than_days: number;
  limit: number;
  candidate_count: number;
  has_more: boolean;
  note: string;
};

/** Counts the contexts that were closed long ago and never used. It also reads a state folder of hermes-mcp-bridge. */
export function previewPrune(stateDir: string, olderThanDays: number, limit: number): PrunePreview {
  const ours = join(stateDir, 'bridge.sqlite3');
  const file = existsSync(ours) ? ours : join(stateDir, 'contexts.sqlite3');
  if (!lstatSync(file).isFile())
    throw new BridgeError('storage_error', `${file} is not a regular file.`, 'Name the real folder.');
  const cutoff = now() - olderThanDays * 86_400;
  const db = Database.openReadOnly(file);
  try {
    const found = db.count(
      `SELECT count(*) FROM (SELECT 1 FROM contexts WHERE closed <= ?
         AND coalesce(hermes_session_id, hermes_run_id, codex_workspace, codex_job_id) IS NULL LIMIT ?)`,
      cutoff,
      limit + 1,
    );
    return {
      ok: true,
      mode: 'preview_only',
      cutoff_utc: toIsoTime(cutoff).replace('Z', '+00:00'),
      older_than_days: olderThanDays,
      limit,
      candidate_count: Math.min(found, limit),
      has_more: found > limit,
      note: 'Preview only; no rows are deleted. SQLite may use locks or sidecar files.',
    };
  } finally {
    db.close();
  }
}
