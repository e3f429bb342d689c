import { dig, digString, parseJson } from '../../base/text/json.js';
import { type HermesClient, ignoreNotFound } from './client.js';
import { HERMES_ID } from './job.js';

export type Message = { role: string; content: string };

/** When Hermes compresses a conversation, it continues it in a new session. `id` is then the new session's. */
export type Session = { id: string; messages: Message[] };

/** A transcript holds every tool's output, so it can be far larger than any other reply. */
const MAX_TRANSCRIPT_BYTES = 64_000_000;

/** What Hermes says to its model, in the user's name, when the turn limit is reached. */
const TURN_LIMIT_NOTICE = /^You've reached the maximum number of tool-calling iterations/;

export async function readSession(client: HermesClient, id: string): Promise<Session> {
  const reply = await client
    .get(`/api/sessions/${id}/messages`, { maxBytes: MAX_TRANSCRIPT_BYTES })
    .catch(ignoreNotFound);
  const rows: unknown[] = Array.isArray(reply?.data) ? reply.data : [];
  const current = digString(reply, 'session_id');
  return {
    id: current && HERMES_ID.test(current) ? current : id,
    messages: rows.map((row) => ({ role: digString(row, 'role') ?? '', content: digString(row, 'content') ?? '' })),
  };
}

/** Hermes keeps only the role and text of a supplied history, so tool calls and their results cannot be sent. */
export function spokenTurns({ messages }: Session): Message[] {
  return messages.filter(
    ({ role, content }) => ['user', 'assistant'].includes(role) && content.trim() && !TURN_LIMIT_NOTICE.test(content),
  );
}

/** A run that hit its turn limit or had a command blocked still ends as `completed`. Only its transcript shows it. */
export function reviewLastTurn({ messages }: Session): { hitTurnLimit: boolean; blockedCommand: boolean } {
  const start = messages.findLastIndex(({ role, content }) => role === 'user' && !TURN_LIMIT_NOTICE.test(content));
  const turn = messages.slice(start + 1);
  return {
    hitTurnLimit: turn.some(({ role }) => role === 'user'),
    blockedCommand: turn.some(
      ({ role, content }) => role === 'tool' && dig(parseJson(content), 'status') === 'blocked',
    ),
  };
}
