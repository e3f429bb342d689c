// A context is a named thread of work. It remembers a Hermes session and a Codex workspace, and holds no content.
import * as z from 'zod';
import type { Bridge } from '../base/bridge/bridge.js';
import { now } from '../base/clock.js';
import { BridgeError } from '../base/errors.js';
import { countChars } from '../base/text/code-points.js';
import { type Job, mintId } from './job.js';
import { newestJobs, visibleTo } from './queries.js';
import { setContext } from './writes.js';

export const contextSchema = z.object({
  context_id: z.string(),
  label: z.string(),
  created: z.number(),
  updated: z.number(),
  closed: z.number().nullable(),
  hermes_session_id: z.string().nullable(),
  hermes_run_id: z.string().nullable(),
  codex_workspace: z.string().nullable(),
  codex_job_id: z.string().nullable(),
});

export type Context = z.output<typeof contextSchema>;

export type Binding = {
  context_id: string;
  context_binding: 'bound' | 'closed_rejected' | 'binding_unresolved';
  context_binding_note?: string;
};

const COLUMNS = Object.keys(contextSchema.shape).join(', ');

const MAX_LABEL_CHARS = 80;

const CLOSED_NOTE =
  'Context was closed before binding. The task remains owned by this bridge. Do not resubmit; retrieve it by its existing identifiers.';
const UNRESOLVED_NOTE = 'The task was accepted, but the context could not be updated just now. Do not resubmit.';

export function createContext(bridge: Bridge, written: string): Context {
  const label = written.trim();
  if (!label || countChars(written) > MAX_LABEL_CHARS || /[\r\n\0]/.test(written) || !written.isWellFormed()) {
    throw new BridgeError(
      'invalid_argument',
      'label is malformed.',
      `Use one line of 1 to ${MAX_LABEL_CHARS} characters.`,
    );
  }
  const [id, created] = [mintId('ctx_', 32), now()];
  bridge.db.run(
    'INSERT INTO contexts (context_id, client, label, created, updated) VALUES (@id, @client, @label, @created, @created)',
    { id, client: bridge.client, label, created },
  );
  const details = { label_chars: countChars(label) };
  bridge.audit.record({ component: 'context', action: 'create', subject: id, outcome: 'created', details });
  return readContext(bridge, id);
}

export function readContext(bridge: Bridge, id: string): Context {
  const context = select(bridge, id);
  if (context) return catchUp(bridge, context);
  throw new BridgeError('not_found', 'There is no context with that id.', 'bridge_context_recent lists the ids.');
}

export function readOpenContext(bridge: Bridge, id: string): Context {
  const context = readContext(bridge, id);
  if (context.closed === null) return context;
  throw alreadyClosed();
}

export function recentContexts(bridge: Bridge, limit: number): Context[] {
  const sql = `SELECT ${COLUMNS} FROM contexts WHERE ${visibleTo(bridge)} ORDER BY updated DESC, rowid DESC LIMIT @limit`;
  const contexts = bridge.db.all<Context>(sql, { client: bridge.client, limit });
  return contexts.map((context) => catchUp(bridge, context)).sort((a, b) => b.updated - a.updated);
}

export function closeContext(bridge: Bridge, id: string): Context {
  readContext(bridge, id);
  const sql = 'UPDATE contexts SET closed = @time, updated = @time WHERE context_id = @id AND closed IS NULL';
  if (bridge.db.run(sql, { id, time: now() }) === 0) throw alreadyClosed();
  bridge.audit.record({ component: 'context', action: 'close', subject: id, outcome: 'closed' });
  return readContext(bridge, id);
}

/** Puts a stored job in a context. It never throws, since an error would make the caller think that the submit failed. */
export function bindContext(bridge: Bridge, id: string, job: Job): Binding {
  try {
    // A retry may name a context that the first call did not.
    if (job.contextId !== id) setContext(bridge.db, job.id, id);
    const { closed, hermes_run_id, codex_job_id } = readContext(bridge, id);
    const bound = closed === null || [hermes_run_id, codex_job_id].includes(job.nativeId ?? job.id);
    if (bound) return { context_id: id, context_binding: 'bound' };
    return { context_id: id, context_binding: 'closed_rejected', context_binding_note: CLOSED_NOTE };
  } catch {
    return { context_id: id, context_binding: 'binding_unresolved', context_binding_note: UNRESOLVED_NOTE };
  }
}

/** Updates the context from its newest jobs. Doing so at every read keeps it right after a crash, and without polling. */
function catchUp(bridge: Bridge, context: Context): Context {
  if (context.closed !== null) return context;
  const contextId = context.context_id;
  const [run] = newestJobs(bridge, { contextId, agent: 'hermes', hasNativeId: true }, 1);
  const [turn] = newestJobs(bridge, { contextId, agent: 'hermes', hasNativeId: true, hasSession: true }, 1);
  // Only the Codex tools put a draft in a context.
  const [codex] = ['codex', 'draft']
    .flatMap((agent) => newestJobs<Job<{ askedWorkspace?: string }>>(bridge, { contextId, agent }, 1))
    .sort((a, b) => b.created - a.created);
  const links = {
    ...(run && { hermes_run_id: run.nativeId }),
    ...(turn && { hermes_session_id: turn.sessionId }),
    ...(codex && { codex_job_id: codex.id, codex_workspace: codex.spec.askedWorkspace ?? null }),
  };
  if (Object.entries(links).every(([key, value]) => context[key as keyof Context] === value)) return context;
  bridge.db.run(
    `UPDATE contexts SET updated = @updated, hermes_run_id = @hermes_run_id, hermes_session_id = @hermes_session_id,
       codex_job_id = @codex_job_id, codex_workspace = @codex_workspace
     WHERE context_id = @context_id AND closed IS NULL`,
    { ...context, ...links, updated: now() },
  );
  return select(bridge, context.context_id) ?? context;
}

function select(bridge: Bridge, id: string): Context | undefined {
  const sql = `SELECT ${COLUMNS} FROM contexts WHERE context_id = @id AND ${visibleTo(bridge)}`;
  return bridge.db.get<Context>(sql, { id, client: bridge.client });
}

function alreadyClosed(): BridgeError {
  return new BridgeError('conflict', 'That context is closed.', 'Create a new one with bridge_context_create.');
}
