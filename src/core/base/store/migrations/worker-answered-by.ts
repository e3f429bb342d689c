import type { Migration } from './migration.js';

// A resumed batch may use another model than the one that gave the answers which it took over.
export const workerAnsweredBy: Migration = {
  name: 'worker-answered-by',
  sql: 'ALTER TABLE worker_records ADD COLUMN answered_by TEXT;',
};
