import type { Migration } from './migration.js';

// The columns are explained on the types Job and Approval.
export const jobs: Migration = {
  name: 'jobs',
  sql: `
    CREATE TABLE jobs (
      id TEXT PRIMARY KEY,
      agent TEXT NOT NULL,
      state TEXT NOT NULL,
      client TEXT,
      caller TEXT NOT NULL,
      request_id TEXT,
      fingerprint TEXT NOT NULL,
      context_id TEXT,
      workspace TEXT,
      slot TEXT,
      session_id TEXT,
      native_id TEXT,
      spec TEXT NOT NULL,
      report TEXT NOT NULL DEFAULT '{}',
      max_runtime_seconds INTEGER NOT NULL,
      created REAL NOT NULL,
      started REAL,
      finished REAL,
      supervisor TEXT,
      supervisions INTEGER NOT NULL DEFAULT 0,
      child TEXT,
      stop TEXT,
      outcome TEXT
    ) STRICT;
    CREATE INDEX jobs_by_created ON jobs (created);
    CREATE INDEX jobs_by_agent ON jobs (agent, created);
    CREATE INDEX jobs_by_client ON jobs (client, agent, created) WHERE client IS NOT NULL;
    CREATE INDEX jobs_by_state ON jobs (state);
    CREATE INDEX jobs_by_request ON jobs (agent, request_id, created) WHERE request_id IS NOT NULL;
    CREATE INDEX jobs_by_native_id ON jobs (native_id) WHERE native_id IS NOT NULL;
    CREATE INDEX jobs_by_session ON jobs (session_id, agent, created) WHERE session_id IS NOT NULL;
    CREATE INDEX jobs_by_context ON jobs (context_id, agent, created) WHERE context_id IS NOT NULL;

    -- Counting a large table is slow, and status calls report these totals.
    CREATE TABLE job_counts (agent TEXT PRIMARY KEY, total INTEGER NOT NULL) STRICT;
    CREATE TRIGGER job_added AFTER INSERT ON jobs BEGIN
      INSERT INTO job_counts (agent, total) VALUES (new.agent, 1) ON CONFLICT DO UPDATE SET total = total + 1;
    END;
    CREATE TRIGGER job_removed AFTER DELETE ON jobs BEGIN
      UPDATE job_counts SET total = total - 1 WHERE agent = old.agent;
    END;

    CREATE TABLE job_texts (
      job_id TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
      kind TEXT NOT NULL,
      start INTEGER NOT NULL,
      chars INTEGER NOT NULL,
      text TEXT NOT NULL,
      PRIMARY KEY (job_id, kind, start)
    ) STRICT;

    CREATE TABLE approvals (
      id INTEGER PRIMARY KEY AUTOINCREMENT,
      job_id TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
      state TEXT NOT NULL,
      subject TEXT NOT NULL,
      blocker TEXT,
      delivery TEXT,
      created REAL NOT NULL,
      expires REAL NOT NULL
    ) STRICT;
    CREATE INDEX approvals_by_job ON approvals (job_id);
    CREATE INDEX approvals_by_state ON approvals (state);
  `,
};
