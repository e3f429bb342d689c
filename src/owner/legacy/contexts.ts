import type { Home } from '../../core/base/home.js';
import type { Database } from '../../core/base/store/database.js';
import { type Context, contextSchema } from '../../core/jobs/contexts.js';
import { linkImportedJobs } from '../../core/jobs/writes.js';
import { readRows } from './source.js';

export function readContexts(legacy: Home): Context[] {
  return [...readRows(legacy, { file: 'contexts.sqlite3', name: 'contexts', row: contextSchema })];
}

/** Import a context unless our copy is at least as new, or is closed. */
export function isContextWanted(db: Database, { context_id, updated }: Context): boolean {
  const sql = 'SELECT count(*) FROM contexts WHERE context_id = ? AND (updated >= ? OR closed IS NOT NULL)';
  return db.count(sql, context_id, updated) === 0;
}

/** Call it inside a transaction, after the jobs are stored. */
export function storeContext(db: Database, context: Context): void {
  db.run(
    `INSERT OR REPLACE INTO contexts (context_id, label, created, updated, closed, hermes_session_id, hermes_run_id,
       codex_workspace, codex_job_id)
     VALUES (@context_id, @label, @created, @updated, @closed, @hermes_session_id, @hermes_run_id,
       @codex_workspace, @codex_job_id)`,
    context,
  );
  // An open context follows its newest jobs, and so learns the session of a run that ends later.
  linkImportedJobs(db, context);
}
