// A job reaches its model only through this server in its supervisor, which adds the owner's credential.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { BridgeError, type ErrorCode, toBridgeError } from '../../base/errors.js';
import { MIB } from '../../base/text/sizes.js';
import { readAtMost } from '../../os/files/read-at-most.js';
import { type Call, forward, type Pacing } from './forward.js';
import type { Route } from './route.js';
import { isTurn, type TroubleListener } from './trouble.js';

/** Requests, and the bytes in their bodies. */
export type Spending = { requests: number; bytes: number };

export type RelayLimits = Spending & { requestBytes: number; replyBytes: number; atOnce: number };

export type RelayOptions = {
  limits?: Partial<RelayLimits>;
  /** What the job spent under an earlier supervisor. */
  spent?: Spending;
  /** Sees each call first. It may throw a `BridgeError` to refuse it, or end the response in the model's place. */
  screen?(call: Call, response: ServerResponse): void;
  /** Without it, each request is sent at once, and the agent deals with a provider that is down. */
  pace?: Pacing;
  onTurn?: TroubleListener;
};

const LIMITS: RelayLimits = {
  requests: 2000,
  bytes: 1024 * MIB,
  requestBytes: 32 * MIB,
  replyBytes: 64 * MIB,
  atOnce: 8,
};

const MAX_CONNECTIONS = 64;

/** Agents try again after these statuses. Any other fault is sent as 400, at which they give up and report its text. */
const STATUS: Partial<Record<ErrorCode, number>> = { unavailable: 502, busy: 503 };

export class ModelRelay {
  readonly spent: Spending;
  /** Set once the budget is used up. From then on nothing passes. */
  exhausted?: BridgeError;
  /** Whoever can connect can spend, so a caller must have it listen only on a socket in a private folder. */
  readonly server: Server;
  private readonly limits: RelayLimits;
  private underWay = 0;

  constructor(
    private readonly route: Route,
    private readonly options: RelayOptions = {},
  ) {
    this.limits = { ...LIMITS, ...options.limits };
    this.spent = { requests: 0, bytes: 0, ...options.spent };
    this.server = createServer((request, response) => {
      // A request that waits behind another on its connection is never told of a hang-up, and would stay under way for good.
      if (!response.socket) return refuse(response, 503, 'The relay takes one request at a time on a connection.');
      this.underWay++;
      this.serve(request, response)
        .catch((cause: unknown) => {
          const { code, message, action } = toBridgeError(cause);
          if (response.headersSent) response.destroy();
          else refuse(response, STATUS[code] ?? 400, `${message} ${action}`);
        })
        .finally(() => this.underWay--);
    });
    this.server.maxConnections = MAX_CONNECTIONS;
  }

  /** Returns the origin. Every user of the machine can connect, so `screen` must ask for a token. */
  async listenOnLoopback(): Promise<string> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Also cuts the calls in flight. */
  close(): void {
    this.server.close().closeAllConnections();
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = '', url = '', headers } = request;
    // At this status Codex falls back from a WebSocket to HTTP at once.
    if (headers.upgrade) return refuse(response, 426, 'The relay speaks only HTTP.');
    const [path = ''] = url.split('?', 1);
    if (!this.route.calls.test(`${method} ${path}`)) return refuse(response, 404, 'The relay has no such route.');
    const { atOnce, requestBytes, replyBytes } = this.limits;
    if (this.underWay > atOnce) {
      throw new BridgeError('busy', `The job has ${atOnce} requests under way.`, 'Try again when one has ended.');
    }
    const body = await readBody(request, requestBytes);
    const call = { method, path, query: url.slice(path.length), headers, body };
    this.options.screen?.(call, response);
    if (response.writableEnded) return;
    this.spend(body.length);
    const { pace, onTurn } = this.options;
    const tell = onTurn && isTurn(path, body) ? onTurn : undefined;
    await forward(this.route, call, response, { maxBytes: replyBytes, pace, tell }).catch((cause: unknown) => {
      if (!response.headersSent && !response.destroyed) tell?.({ kind: 'error' });
      throw cause;
    });
  }

  private spend(bytes: number): void {
    const { spent, limits } = this;
    if (spent.requests >= limits.requests || spent.bytes + bytes > limits.bytes) {
      const message = `The job has used up its budget of ${limits.requests} requests or ${limits.bytes} bytes to the model.`;
      this.exhausted ??= new BridgeError('limit_exceeded', message, 'Send a follow-up to go on.');
    }
    if (this.exhausted) throw this.exhausted;
    spent.requests++;
    spent.bytes += bytes;
  }
}

function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const tooLarge = (): BridgeError =>
    new BridgeError('limit_exceeded', `The request to the model is over ${maxBytes} bytes.`, 'Send less at once.');
  // The connection must outlast the refusal. What is left of the body is dropped.
  const chunks = request.iterator({ destroyOnReturn: false });
  return readAtMost(chunks, maxBytes, tooLarge).finally(() => request.resume());
}

function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ error: { message } }));
}
