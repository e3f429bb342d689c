// Writes to a job's row other than its changes of state, which are in lifecycle.ts.
import type { Database } from '../base/store/database.js';
import type { Job, Outcome } from './job.js';

/** The defaults of a new job's optional fields. */
export const BLANK_JOB = {
  ...{ client: null, requestId: null, contextId: null, workspace: null, slot: null, sessionId: null, nativeId: null },
  ...{ started: null, finished: null, supervisor: null, supervisions: 0, child: null, stop: null, outcome: null },
  inputFingerprint: null,
};

export function insertJob(db: Database, job: Job): void {
  const [spec, report, outcome] = [job.spec, job.report, job.outcome].map((value) => value && JSON.stringify(value));
  db.run(
    `INSERT INTO jobs (id, agent, state, client, caller, request_id, fingerprint, context_id, workspace, slot, session_id,
       native_id, spec, report, max_runtime_seconds, created, started, finished, outcome, input_fingerprint)
     VALUES (@id, @agent, @state, @client, @caller, @requestId, @fingerprint, @contextId, @workspace, @slot, @sessionId,
       @nativeId, @spec, @report, @maxRuntimeSeconds, @created, @started, @finished, @outcome, @inputFingerprint)`,
    { ...job, spec, report, outcome },
  );
}

/** Inserts the job, replacing any with the same id but keeping that one's context. Call it inside a transaction. */
export function replaceJob(db: Database, job: Job): void {
  const sql = 'DELETE FROM jobs WHERE id = ? RETURNING context_id AS contextId';
  insertJob(db, { ...job, ...db.get<Pick<Job, 'contextId'>>(sql, job.id) });
}

export function setContext(db: Database, jobId: string, contextId: string): void {
  db.run('UPDATE jobs SET context_id = ? WHERE id = ?', contextId, jobId);
}

export function amendOutcome(db: Database, jobId: string, marks: Partial<Outcome>): void {
  db.run('UPDATE jobs SET outcome = json_patch(outcome, ?) WHERE id = ?', JSON.stringify(marks), jobId);
}

/** Deletes all that the job's prompt, output or commands left in the database. Call it inside a transaction. */
export function eraseContent(db: Database, jobId: string): void {
  db.run('DELETE FROM job_texts WHERE job_id = ?', jobId);
  db.run("DELETE FROM approvals WHERE job_id = ? AND subject ->> 'kind' = 'command'", jobId);
  db.run("UPDATE jobs SET report = json_remove(report, '$.stderrTail') WHERE id = ?", jobId);
  db.run("UPDATE jobs SET spec = json_replace(spec, '$.title', NULL) WHERE id = ? AND agent = 'draft'", jobId);
  amendOutcome(db, jobId, { pruned: true });
}

type Links = Record<'context_id' | 'hermes_run_id' | 'codex_job_id' | 'codex_workspace', string | null>;

/** Puts the jobs that an imported context names into that context, unless they are in one already. */
export function linkImportedJobs(db: Database, links: Links): void {
  db.run('UPDATE jobs SET context_id = @context_id WHERE native_id = @hermes_run_id AND context_id IS NULL', links);
  db.run(
    `UPDATE jobs SET context_id = @context_id, spec = json_set(spec, '$.askedWorkspace', coalesce(@codex_workspace, workspace))
     WHERE id = @codex_job_id AND context_id IS NULL`,
    links,
  );
}
