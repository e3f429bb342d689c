// The owner's OpenAI-compatible server. Only the bridge ever talks to it, so only the bridge holds its key.
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { BridgeError, systemCode } from '../../core/base/errors.js';
import { dig, digString, parseJson } from '../../core/base/text/json.js';
import { keyHeader } from '../../core/jobs/relay/route.js';

/** Says where the API key is kept, but never holds the key itself. */
export type ModelServer = {
  url: string;
  model: string;
  contextLength: number;
  keyFile: string | null;
  keyVariable: string;
};

const LIST_TIMEOUT_MS = 10_000;
const BUSY = [429, 502, 503, 529];

export function readKey({ keyFile, keyVariable }: ModelServer): string | undefined {
  try {
    return (keyFile ? readFileSync(keyFile, 'utf8') : process.env[keyVariable])?.trim() || undefined;
  } catch (cause) {
    const message = `The model's key cannot be read from ${keyFile} (${systemCode(cause)}).`;
    throw new BridgeError('config_invalid', message, 'Correct worker.api_key_file.', { cause });
  }
}

/** Whether the reply means "not now": the server is rate-limited, loading or overloaded, or a proxy cannot reach it. */
export function isBusy({ statusCode = 0, headers }: IncomingMessage): boolean {
  return BUSY.includes(statusCode) || (statusCode >= 500 && 'retry-after' in headers);
}

export function isReachable(server: ModelServer): Promise<boolean> {
  return listModels(server).then(
    () => true,
    (error) => !(error instanceof BridgeError && error.code === 'unavailable'),
  );
}

/** The ids of the models on offer. Empty if the server answers, but keeps no such list. */
export async function listModels(server: ModelServer): Promise<string[]> {
  try {
    const response = await getModels(server);
    const models = dig(parseJson(await text(response)), 'data');
    if (response.statusCode === 401 || response.statusCode === 403) {
      const message = `The model server at ${server.url} refused the key (${response.statusCode}).`;
      throw new BridgeError('agent_error', message, 'Put its key in a file, and name that in worker.api_key_file.');
    }
    return Array.isArray(models) ? models.flatMap((model) => digString(model, 'id') ?? []) : [];
  } catch (cause) {
    if (cause instanceof BridgeError) throw cause;
    const message = `The model server at ${server.url} does not answer (${systemCode(cause)}).`;
    throw new BridgeError('unavailable', message, 'Start it, or correct worker.base_url.', { cause });
  }
}

/** Node's own client follows no redirect, so the key goes nowhere else. */
async function getModels(server: ModelServer): Promise<IncomingMessage> {
  const { get } = await (server.url.startsWith('https:') ? import('node:https') : import('node:http'));
  const headers = keyHeader('/models', readKey(server));
  const options = { headers, signal: AbortSignal.timeout(LIST_TIMEOUT_MS), agent: false };
  return new Promise((resolve, reject) => get(`${server.url}/models`, options, resolve).on('error', reject));
}
