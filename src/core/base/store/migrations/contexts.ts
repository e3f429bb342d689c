import type { Migration } from './migration.js';

export const contexts: Migration = {
  name: 'contexts',
  sql: `
    CREATE TABLE contexts (
      context_id TEXT PRIMARY KEY,
      client TEXT,
      label TEXT NOT NULL,
      created REAL NOT NULL,
      updated REAL NOT NULL,
      closed REAL,
      hermes_session_id TEXT,
      hermes_run_id TEXT,
      codex_workspace TEXT,
      codex_job_id TEXT
    ) STRICT;
    CREATE INDEX contexts_by_updated ON contexts (updated);
  `,
};
