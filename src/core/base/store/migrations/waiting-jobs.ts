import type { Migration } from './migration.js';

// The columns are explained on the types Origin, Turn, Actor and ClockMark.
export const waitingJobs: Migration = {
  name: 'waiting-jobs',
  sql: `
    ALTER TABLE jobs ADD COLUMN origin TEXT;
    ALTER TABLE jobs ADD COLUMN turn TEXT;
    ALTER TABLE jobs ADD COLUMN stopped_by TEXT;
    ALTER TABLE jobs ADD COLUMN clock TEXT;
    ALTER TABLE approvals ADD COLUMN clock TEXT;
  `,
};
