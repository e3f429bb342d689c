// Hermes has no route for searching conversations, so its database is read directly.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { BridgeError, systemCode } from '../../core/base/errors.js';
import { clip } from '../../core/base/text/code-points.js';
import type { Operator } from './operator.js';

export type SessionQuery = { profile: string; query: string; limit: number; offset: number };

type Hit = { session_id: string; role: string; content: string };

const MAX_QUERY_CHARS = 500;
const MAX_HIT_CHARS = 500;

/** The word index cannot split scripts that put no space between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u;

/** Messages that hold every word or "quoted phrase" of the query, the newest first. */
export function searchSessions(operator: Operator, { profile, query, limit, offset }: SessionQuery): Hit[] {
  const terms = [...query.matchAll(/"([^"]+)"|[^\s"]+/g)].map(([word, phrase]) => phrase ?? word);
  if (terms.length === 0 || query.length > MAX_QUERY_CHARS || query.includes('\0')) {
    throw new BridgeError(
      'invalid_argument',
      `query must have 1 to ${MAX_QUERY_CHARS} characters.`,
      'Give a few words.',
    );
  }
  const path = join(operator.profile(profile).folder, 'state.db');
  if (!existsSync(path)) return [];
  const conditions = terms.map((term) =>
    UNSPACED.test(term) ? 'instr(content, ?)' : 'id IN (SELECT rowid FROM messages_fts WHERE messages_fts MATCH ?)',
  );
  const sql = `SELECT session_id, role, content FROM messages
    WHERE (active OR compacted) AND ${conditions.join(' AND ')} ORDER BY id DESC LIMIT ? OFFSET ?`;
  const values = terms.map((term) => (UNSPACED.test(term) ? term : `"${term}"`));
  return select(path, sql, [...values, limit, offset]).map((hit) => ({
    ...hit,
    content: clip(operator.scrub(hit.content ?? '').replace(/\s+/g, ' '), MAX_HIT_CHARS),
  }));
}

function select(path: string, sql: string, values: unknown[]): Hit[] {
  let database: Sqlite.Database | undefined;
  try {
    database = new Sqlite(path, { readonly: true, timeout: 2000 });
    return database.prepare<unknown[], Hit>(sql).all(...values);
  } catch (cause) {
    const message = `Hermes's state.db cannot be searched (${systemCode(cause)}).`;
    throw new BridgeError('unavailable', message, 'The owner can run `hermes sessions repair`.', { cause });
  } finally {
    database?.close();
  }
}
