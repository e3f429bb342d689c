// A job's long texts, stored in pieces keyed by character offset, so that reading a page does not read the whole text.
import type { Runtime } from '../base/bridge/runtime.js';
import { countChars, sliceChars } from '../base/text/code-points.js';

/** `request` is the exact body sent to an agent, kept so that a safe replay can repeat it. `overlaps` lists job ids. */
export type TextKind = 'prompt' | 'request' | 'log' | 'stderr' | 'answer' | 'diff' | 'overlaps';

export type Page = { text: string; totalChars: number; nextOffset: number | null };

const PIECE_CHARS = 16_384;
const INSERT_PIECE = 'INSERT INTO job_texts (job_id, kind, start, chars, text) VALUES (?, ?, ?, ?, ?)';

/** Call it inside a transaction. */
export function appendText(runtime: Runtime, jobId: string, kind: TextKind, text: string): void {
  let start = textLength(runtime, jobId, kind);
  for (let index = 0; index < text.length; ) {
    const piece = pieceAt(text, index);
    const chars = countChars(piece);
    runtime.db.run(INSERT_PIECE, jobId, kind, start, chars, piece.toWellFormed());
    index += piece.length;
    start += chars;
  }
}

export function replaceText(runtime: Runtime, jobId: string, kind: TextKind, text: string): void {
  runtime.db.transaction(() => {
    runtime.db.run('DELETE FROM job_texts WHERE job_id = ? AND kind = ?', jobId, kind);
    appendText(runtime, jobId, kind, text);
  });
}

export function textLength(runtime: Runtime, jobId: string, kind: TextKind): number {
  const sql = 'SELECT start + chars FROM job_texts WHERE job_id = ? AND kind = ? ORDER BY start DESC LIMIT 1';
  return runtime.db.count(sql, jobId, kind);
}

export function readPage(runtime: Runtime, jobId: string, kind: TextKind, offset: number, maxChars: number): Page {
  const totalChars = textLength(runtime, jobId, kind);
  const end = Math.min(offset + maxChars, totalChars);
  const pieces = runtime.db.all<{ start: number; text: string }>(
    `SELECT start, text FROM job_texts
     WHERE job_id = ? AND kind = ? AND start > ? AND start < ? AND start + chars > ? ORDER BY start`,
    jobId,
    kind,
    offset - PIECE_CHARS,
    end,
    offset,
  );
  const joined = pieces.map(({ text }) => text).join('');
  const text = sliceChars(joined, offset - (pieces[0]?.start ?? offset), end - offset);
  return { text, totalChars, nextOffset: end < totalChars ? end : null };
}

export function readText(runtime: Runtime, jobId: string, kind: TextKind): string {
  return readPage(runtime, jobId, kind, 0, Number.MAX_SAFE_INTEGER).text;
}

/** The jobs that had reached a final state by `cutoff` and still have texts, each with the length of those. */
export function endedWithTexts(db: Runtime['db'], cutoff: number, agent?: string): { id: string; chars: number }[] {
  const sql = `SELECT id, (SELECT sum(chars) FROM job_texts WHERE job_id = id) AS chars FROM jobs
    WHERE ${agent === undefined ? '' : 'agent = @agent AND'} id IN (SELECT job_id FROM job_texts)
      AND finished <= @cutoff AND state != 'unknown'`;
  return db.all(sql, { agent, cutoff });
}

/** Cut by UTF-16 units, which needs no counting, but never inside a surrogate pair. */
function pieceAt(text: string, index: number): string {
  const end = index + PIECE_CHARS;
  const splitsPair = (text.codePointAt(end - 1) ?? 0) > 0xffff;
  return text.slice(index, splitsPair ? end - 1 : end);
}
