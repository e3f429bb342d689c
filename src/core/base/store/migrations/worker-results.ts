import type { Migration } from './migration.js';

// A batch's settled records, each with what its job says about it. The columns are explained on the type StoredRecord.
export const workerResults: Migration = {
  name: 'worker-results',
  sql: `
    CREATE VIEW worker_results AS
      SELECT record.*, client, json_extract(spec, '$.task.type') AS task_type,
        json_extract(spec, '$.task.profile') AS profile, json_extract(spec, '$.server.model') AS model
      FROM worker_records AS record JOIN jobs ON jobs.id = job_id WHERE record.state != 'pending';
  `,
};
