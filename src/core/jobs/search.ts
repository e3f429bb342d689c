// Finding jobs for the owner, among all that a home holds.
import type { Runtime } from '../base/bridge/runtime.js';
import { WITHDRAWN } from './cancel.js';
import type { Job, JobState } from './job.js';
import { NEWEST_FIRST, selectJobs } from './queries.js';

/** A field that is undefined matches every job. */
export type Search = {
  /** Each must be somewhere in the title, in any case. */
  words?: string[];
  /** As the owner sees it: a request that was withdrawn is `cancelled`. */
  state?: JobState;
  /** The agent that does the work, in a sandbox or not. */
  agent?: string;
  workspace?: string;
  ids?: string[];
  createdBefore?: number;
};

const IS_WITHDRAWN = "outcome ->> 'cause' IS @withdrawn";

// A unary + keeps SQLite off an index. The one on `state` is not sorted by time, so it is slow for a common state.
const STATES: Partial<Record<JobState, string>> = {
  completed: "+state = 'completed'",
  denied: `state = 'denied' AND NOT ${IS_WITHDRAWN}`,
  cancelled: `state IN ('cancelled', 'denied') AND (state = 'cancelled' OR ${IS_WITHDRAWN})`,
};

/** Newest first. */
export function searchJobs(runtime: Runtime, search: Search, limit: number): Job[] {
  const { words = [], state, agent, workspace, ids, createdBefore } = search;
  const conditions = [
    words.length > 0 && 'search_title IS NOT NULL',
    ...words.map(() => 'search_title GLOB ?'),
    state && (STATES[state] ?? 'state = @state'),
    agent && "iif(agent = 'draft', spec ->> 'agent', agent) = @agent",
    workspace && 'workspace = @workspace',
    ids && 'id IN (SELECT value FROM json_each(@ids))',
    createdBefore && 'created < @createdBefore',
  ];
  const index = words.length > 0 && !ids ? 'INDEXED BY jobs_by_title' : '';
  const clause = `${index} WHERE ${conditions.filter(Boolean).join(' AND ') || 'true'} ${NEWEST_FIRST} LIMIT @limit`;
  const values = { ...search, ids: JSON.stringify(ids), withdrawn: WITHDRAWN, limit };
  return selectJobs(runtime, clause, ...words.map(patternOf), values);
}

/** Every folder in which a job has worked. It hops through the index, so it costs a step a folder, not a job. */
export function jobWorkspaces({ db }: Runtime): string[] {
  const after = (path: string): string => `(SELECT min(workspace) FROM jobs WHERE workspace > ${path})`;
  const sql = `WITH RECURSIVE found (path) AS (
      SELECT ${after("''")} UNION ALL SELECT ${after('path')} FROM found WHERE path IS NOT NULL)
    SELECT path FROM found WHERE path IS NOT NULL`;
  return db.all<{ path: string }>(sql).map(({ path }) => path);
}

/** SQLite has lowered only the ASCII letters of a title, so the pattern lists the forms of any other letter. */
function patternOf(word: string): string {
  const characters = [...word].map((char) => {
    if (char < '\x80') return '*?['.includes(char) ? `[${char}]` : char.toLowerCase();
    const forms = new Set([char, char.toLowerCase(), char.toUpperCase(), char.toUpperCase().toLowerCase()]);
    const single = [...forms].filter((form) => [...form].length === 1);
    return single.length > 1 ? `[${single.join('')}]` : char;
  });
  return `*${characters.join('')}*`;
}
