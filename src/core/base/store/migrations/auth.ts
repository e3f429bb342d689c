import type { Migration } from './migration.js';

/** Passwords, codes and tokens are kept only as hashes. Deleting a grant deletes all that was issued under it. */
export const auth: Migration = {
  name: 'auth',
  sql: `
    CREATE TABLE auth_password (
      id INTEGER PRIMARY KEY CHECK (id = 1),
      hash TEXT NOT NULL
    ) STRICT;
    CREATE TABLE auth_grants (
      id TEXT PRIMARY KEY,
      client TEXT NOT NULL,
      name TEXT NOT NULL,
      redirect_host TEXT NOT NULL,
      toolsets TEXT NOT NULL,
      created REAL NOT NULL,
      renewed REAL,
      expires REAL NOT NULL
    ) STRICT;
    CREATE TABLE auth_records (
      kind TEXT NOT NULL,
      hash TEXT NOT NULL,
      grant_id TEXT REFERENCES auth_grants ON DELETE CASCADE,
      payload TEXT NOT NULL,
      consumed REAL,
      expires REAL,
      PRIMARY KEY (kind, hash)
    ) STRICT;
    CREATE INDEX auth_records_by_grant ON auth_records (grant_id);
    CREATE INDEX auth_records_by_expiry ON auth_records (expires);
  `,
};
