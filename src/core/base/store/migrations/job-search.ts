import type { Migration } from './migration.js';

/** The title that the client gave, or else the first line of the prompt whose first piece is `text`. */
const titleFrom = (text: string): string => {
  const start = `ltrim(substr(${text}, 1, 400), char(9, 10, 13, 32)) || char(10)`;
  const given = "iif(agent = 'draft', spec ->> 'title', NULL)";
  return `lower(substr(coalesce(${given}, substr(${start}, 1, instr(${start}, char(10)) - 1)), 1, 100))`;
};

// A search reads only the index of titles, newest first, and no prompt. Triggers keep `search_title`, so it is right
// even for a job that an older bridge stores or prunes. Pruning erases it with the prompt.
export const jobSearch: Migration = {
  name: 'job-search',
  sql: `
    ALTER TABLE jobs ADD COLUMN search_title TEXT;
    UPDATE jobs SET search_title = ${titleFrom('text')}
      FROM job_texts WHERE job_id = id AND kind = 'prompt' AND start = 0;
    CREATE INDEX jobs_by_title ON jobs (created, search_title) WHERE search_title IS NOT NULL;
    CREATE INDEX jobs_by_workspace ON jobs (workspace, created) WHERE workspace IS NOT NULL;
    CREATE TRIGGER prompt_added AFTER INSERT ON job_texts WHEN new.kind = 'prompt' AND new.start = 0 BEGIN
      UPDATE jobs SET search_title = ${titleFrom('new.text')} WHERE id = new.job_id;
    END;
    CREATE TRIGGER prompt_removed AFTER DELETE ON job_texts WHEN old.kind = 'prompt' AND old.start = 0 BEGIN
      UPDATE jobs SET search_title = NULL WHERE id = old.job_id;
    END;
  `,
};
