import { setTimeout as sleep } from 'node:timers/promises';
import type { HermesClient } from '../../../core/agents/hermes/client.js';
import { digString, type JsonObject } from '../../../core/base/text/json.js';
import { plainCause } from '../../../core/jobs/cause.js';

export type Question = {
  input: string;
  /** Added to the system prompt. */
  instructions?: string;
  timeoutMs?: number;
  onEvent?(event: JsonObject): void;
};

export type Reply = { output: string; error?: undefined } | { output?: undefined; error: string };

/** Asks in a new conversation. A failure of the model is returned as `error`; a failure of Hermes is thrown. */
export type Ask = (question: Question) => Promise<Reply>;

const LIVE = ['queued', 'running', 'waiting_for_approval', 'stopping'];
const POLL_MS = 200;

/** A long timeout, since Hermes builds each agent on its event loop and answers nothing meanwhile. */
const PATIENT = { timeoutMs: 120_000 };

export async function converse(client: HermesClient, question: Question, stop: AbortSignal): Promise<Reply> {
  const { input, instructions, timeoutMs, onEvent = () => {} } = question;
  stop.throwIfAborted();
  const started = await client.call('POST', '/v1/runs', { ...PATIENT, body: JSON.stringify({ input, instructions }) });
  const id = String(started.run_id);

  // Not AbortSignal.any, which would leak a reference on `stop` for every conversation.
  const giveUp = new AbortController();
  const abort = (): void => giveUp.abort();
  const timer = timeoutMs && setTimeout(abort, timeoutMs);
  stop.addEventListener('abort', abort);
  try {
    // The stream ends with the run, which saves polling. The outcome is always read from the status.
    if (!stop.aborted) await client.stream(`/v1/runs/${id}/events`, giveUp.signal, onEvent).catch(() => {});
    for (; ; await sleep(POLL_MS)) {
      stop.throwIfAborted();
      const status = await client.get(`/v1/runs/${id}`, PATIENT);
      if (!LIVE.includes(String(status.status))) return await finish(client, id, status);
      if (!giveUp.signal.aborted) continue;
      await client.post(`/v1/runs/${id}/stop`, {}).catch(() => {});
      return { error: `The model did not answer within ${Number(timeoutMs) / 1000} s.` };
    }
  } finally {
    clearTimeout(timer);
    stop.removeEventListener('abort', abort);
  }
}

async function finish(client: HermesClient, id: string, status: JsonObject): Promise<Reply> {
  // Hermes would keep every conversation of a long batch on disk.
  await client.call('DELETE', `/api/sessions/${id}`, PATIENT).catch(() => {});
  const output = digString(status, 'output') ?? '';
  if (status.status === 'completed') return { output };
  return { error: `The model call failed: ${plainCause(digString(status, 'error') ?? output)}` };
}
