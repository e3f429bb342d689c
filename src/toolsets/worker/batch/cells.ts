import type { Runtime } from '../../../core/base/bridge/runtime.js';

/**
 * The members of a JSON object as texts, in the order written. SQLite reads it, since JSON.parse would reorder names
 * that look like numbers, and round a 64-bit address.
 */
export function cellsOf({ db }: Runtime, json: string): Map<string, string> {
  // SQLite refuses JSON that is nested more than 1,000 deep. Such an object becomes one cell.
  const members = db.all<{ key: string; text: string }>(
    `WITH given AS (SELECT iif(json_valid(@json), @json, json_object('input', @json)) AS object)
     SELECT key, CASE WHEN type IN ('text', 'object', 'array') THEN value WHEN type = 'null' THEN ''
       ELSE coalesce(object -> fullkey, CAST(value AS TEXT)) END AS text FROM given, json_each(object)`,
    { json },
  );
  return new Map(members.map(({ key, text }) => [key, text]));
}
