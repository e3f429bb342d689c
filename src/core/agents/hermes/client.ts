// Node's own HTTP client: unlike fetch it follows no redirect, uses no proxy and adds little to a supervisor's size.
import { type IncomingMessage, request } from 'node:http';
import { createParser } from 'eventsource-parser';
import { attempt } from '../../base/attempt.js';
import { BridgeError, type ErrorCode, systemCode } from '../../base/errors.js';
import { isObject, type JsonObject } from '../../base/text/json.js';
import { readAtMost } from '../../os/files/read-at-most.js';
import type { Connection } from './settings.js';

export type CallOptions = {
  body?: string;
  headers?: Record<string, string>;
  /** The limit for the request and its reply together. */
  timeoutMs?: number;
  maxBytes?: number;
  withoutKey?: boolean;
};

/** `fault` is an HTTP status, or how the exchange broke. Only `refused` proves that nothing was sent. */
export class HermesError extends BridgeError {
  constructor(
    readonly fault: number | 'refused' | 'timeout' | 'broken' | 'malformed',
    call: string,
  ) {
    super(...explain(fault, call));
  }
}

/** For `.catch`, where it is an answer that Hermes does not have the thing asked for. */
export function ignoreNotFound(error: unknown): undefined {
  if (!(error instanceof HermesError && error.fault === 404)) throw error;
}

const TIMEOUT_MS = 8000;
const MAX_BODY_BYTES = 4_000_000;
const KEY_MASK = '[REDACTED_HERMES_KEY]';

export class HermesClient {
  constructor(readonly connection: Connection) {}

  get(path: string, options: CallOptions = {}): Promise<JsonObject> {
    return this.call('GET', path, options);
  }

  post(path: string, body: object): Promise<JsonObject> {
    return this.call('POST', path, { body: JSON.stringify(body) });
  }

  /** A reply that is not 2xx is an error, which never quotes the body. */
  async call(method: string, path: string, options: CallOptions): Promise<JsonObject> {
    const name = `${method} ${path}`;
    const signal = AbortSignal.timeout(options.timeoutMs ?? TIMEOUT_MS);
    try {
      const response = await this.open(method, path, options, signal);
      const body = await readAtMost(
        response,
        options.maxBytes ?? MAX_BODY_BYTES,
        () => new HermesError('malformed', name),
      );
      const reply = this.parse(body.toString());
      if (!reply) throw new HermesError('malformed', name);
      return reply;
    } catch (error) {
      if (error instanceof HermesError) throw error;
      if (signal.aborted) throw new HermesError('timeout', name);
      throw new HermesError(systemCode(error) === 'ECONNREFUSED' ? 'refused' : 'broken', this.connection.url);
    }
  }

  /** Reads server-sent events until the stream ends, breaks or is aborted. */
  async stream(path: string, signal: AbortSignal, onEvent: (event: JsonObject) => void): Promise<void> {
    const parser = createParser({
      maxBufferSize: 2 * MAX_BODY_BYTES,
      onEvent: ({ data }) => onEvent(this.parse(data) ?? {}),
    });
    const response = await this.open('GET', path, {}, signal);
    for await (const text of response.setEncoding('utf8')) parser.feed(text);
  }

  private open(method: string, path: string, options: CallOptions, signal: AbortSignal): Promise<IncomingMessage> {
    const headers = {
      ...(!options.withoutKey && { authorization: `Bearer ${this.connection.key}` }),
      ...(options.body !== undefined && { 'content-type': 'application/json' }),
      ...options.headers,
    };
    return new Promise((resolve, reject) => {
      // A new connection each time: a reused one can be reset, and then nobody knows whether the request arrived.
      const outgoing = request(this.connection.url + path, { method, headers, signal, agent: false }, (response) => {
        const status = response.statusCode ?? 0;
        if (status >= 200 && status < 300) return resolve(response);
        response.destroy();
        reject(new HermesError(status, `${method} ${path}`));
      });
      outgoing.on('error', reject).end(options.body);
    });
  }

  /** An agent with a terminal can print its own key, so it is masked before anything is stored. */
  private parse(text: string): JsonObject | undefined {
    const mask = (_name: string, value: unknown): unknown =>
      typeof value === 'string' ? value.replaceAll(this.connection.key, KEY_MASK) : value;
    const value: unknown = attempt(() => JSON.parse(text, mask));
    return isObject(value) ? value : undefined;
  }
}

function explain(fault: HermesError['fault'], call: string): [ErrorCode, string, string] {
  const seeDoctor = 'The owner can run `bridge doctor`.';
  switch (fault) {
    case 'refused':
      return ['unavailable', `Nothing listens at ${call}.`, 'The owner can start Hermes with `hermes gateway run`.'];
    case 'broken':
      return ['unavailable', `The connection to Hermes at ${call} broke.`, seeDoctor];
    case 'timeout':
      return ['unavailable', `Hermes did not answer ${call} in time.`, seeDoctor];
    case 'malformed':
      return ['agent_error', `Hermes's reply to ${call} is too large, or is not what its API promises.`, seeDoctor];
    case 401:
      return ['agent_error', `Hermes refused the API key (401 for ${call}).`, 'Restart Hermes if its key was changed.'];
    case 429:
    case 503:
      return ['busy', `Hermes is busy or shutting down (${fault} for ${call}).`, 'Try the same call again shortly.'];
    default:
      return ['agent_error', `Hermes answered ${fault} to ${call}.`, seeDoctor];
  }
}
