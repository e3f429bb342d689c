import type { Migration } from './migration.js';

// The columns are explained on the type StoredRecord.
export const worker: Migration = {
  name: 'worker',
  sql: `
    CREATE TABLE worker_records (
      id INTEGER PRIMARY KEY AUTOINCREMENT,
      job_id TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
      state TEXT NOT NULL,
      source_path TEXT NOT NULL,
      file TEXT NOT NULL,
      line INTEGER,
      input TEXT,
      input_digest BLOB,
      answer TEXT,
      error TEXT,
      category TEXT,
      confidence REAL,
      needs_review INTEGER NOT NULL DEFAULT 0,
      conflict INTEGER NOT NULL DEFAULT 0,
      verifies INTEGER,
      created REAL
    ) STRICT;
    CREATE INDEX worker_records_by_job ON worker_records (job_id);
    CREATE INDEX worker_claims_by_source ON worker_records (source_path) WHERE state = 'answered' AND verifies IS NULL;
    CREATE INDEX worker_claims_by_input ON worker_records (input_digest) WHERE state = 'answered' AND verifies IS NULL;
    CREATE INDEX worker_records_by_urgency ON worker_records (job_id, needs_review DESC, confidence)
      WHERE state != 'pending';
  `,
};
