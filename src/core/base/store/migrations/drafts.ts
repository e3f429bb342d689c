import type { Migration } from './migration.js';

// The columns are explained on the type DraftRow.
export const drafts: Migration = {
  name: 'drafts',
  sql: `
    CREATE TABLE drafts (
      id TEXT PRIMARY KEY,
      closed TEXT,
      reason TEXT,
      taken TEXT,
      taken_job TEXT,
      branch TEXT,
      commit_id TEXT,
      updated REAL
    ) STRICT;
    CREATE INDEX open_drafts ON drafts (id) WHERE closed IS NULL;
    CREATE TRIGGER draft_added AFTER INSERT ON jobs WHEN new.agent = 'draft' BEGIN
      INSERT INTO drafts (id) VALUES (coalesce(new.session_id, new.id)) ON CONFLICT DO NOTHING;
    END;
  `,
};
