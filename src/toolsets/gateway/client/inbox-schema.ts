import type { Migration } from '../../../core/base/store/migrations/migration.js';

// The columns are explained on the type Entry.
export const INBOX_MIGRATIONS: Migration[] = [
  {
    name: 'inbox',
    sql: `
      CREATE TABLE entries (
        id TEXT PRIMARY KEY,
        scope TEXT NOT NULL,
        thread TEXT,
        conversation TEXT NOT NULL,
        request_key TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        flow_id TEXT NOT NULL,
        artifact_ids TEXT NOT NULL,
        state TEXT NOT NULL DEFAULT 'queued',
        facts TEXT NOT NULL,
        submission TEXT NOT NULL DEFAULT 'pending',
        cancel TEXT NOT NULL DEFAULT 'none',
        delivery TEXT NOT NULL DEFAULT 'inline_pending',
        delivery_note TEXT,
        queue_id TEXT,
        receipt_due TEXT,
        conflict INTEGER NOT NULL DEFAULT 0,
        finished REAL,
        UNIQUE (scope, conversation, request_key)
      ) STRICT;
      CREATE INDEX entries_by_scope ON entries (scope);
      CREATE INDEX entries_by_state ON entries (state);
      CREATE INDEX entries_by_receipt ON entries (receipt_due) WHERE receipt_due IS NOT NULL;
      CREATE INDEX entries_by_delivery ON entries (delivery) WHERE thread IS NOT NULL;

      -- A prompt has no expiry: it is deleted once the broker has it.
      CREATE TABLE payloads (label TEXT PRIMARY KEY, key_id TEXT NOT NULL, expires REAL, sealed BLOB NOT NULL) STRICT;
      CREATE INDEX payloads_by_expiry ON payloads (expires);

      CREATE TABLE uploads (id TEXT PRIMARY KEY, scope TEXT NOT NULL, expires REAL NOT NULL) STRICT;

      -- Whose events have been read, and up to which.
      CREATE TABLE stream (pairing TEXT NOT NULL, cursor INTEGER NOT NULL) STRICT;
      INSERT INTO stream VALUES ('', 0);
    `,
  },
];
