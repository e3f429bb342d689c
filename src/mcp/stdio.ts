import type { Readable, Writable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ErrorCode, type JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { dig, digString } from '../core/base/text/json.js';
import { MIB } from '../core/base/text/sizes.js';
import { LineSplitter } from './lines.js';
import { refusal, sortMessage } from './messages.js';
import type { Offer } from './offer.js';
import { asRequestId } from './request-id.js';

const MAX_LINE_BYTES = 4 * MIB;
const TOO_LONG = `A message may have at most ${MAX_LINE_BYTES} bytes.`;

/** MCP over lines of JSON. Unlike the SDK's transport, it answers a broken or oversized line and goes on. */
export class StdioTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  private modern?: Promise<(message: object) => void>;
  private lastTurn: Promise<void> = Promise.resolve();

  /** With a `modernOffer`, messages of MCP 2026-07-28 go to a server of their own, loaded when the first arrives. */
  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    private readonly modernOffer?: Offer,
  ) {}

  /** The end of stdin does not close the transport: calls in flight are still answered, and then Node exits. */
  async start(): Promise<void> {
    const splitter = new LineSplitter(MAX_LINE_BYTES, {
      line: (bytes) => this.inTurn(() => this.receive(new TextDecoder().decode(bytes))),
      oversized: (id) => this.inTurn(() => this.send(refusal(id, ErrorCode.InvalidRequest, TOO_LONG))),
    });
    this.input.on('data', (chunk: Buffer) => splitter.push(chunk)).on('end', () => splitter.end());
    this.output.on('error', () => this.close());
  }

  /** An error without an id goes to stderr: no client can match it to a request, and tunnel-client shuts down on one. */
  async send(message: object): Promise<void> {
    const problem = digString(message, 'error', 'message');
    if (problem !== undefined && asRequestId(dig(message, 'id')) === null) {
      console.error(`A message without a readable id was not answered. ${problem}`);
    } else this.output.write(`${JSON.stringify(message)}\n`);
  }

  async close(): Promise<void> {
    this.input.destroy();
  }

  private async receive(line: string): Promise<void> {
    if (line.trim() === '') return;
    const sorted = sortMessage(line, this.modernOffer ? 'auto' : 'legacy', 'line');
    if (sorted.kind === 'refused') return this.send(sorted.reply);
    const { kind, message } = sorted;
    if (kind === 'legacy') this.onmessage?.(message);
    // A cancellation need not state its MCP version, so both servers get it.
    const cancels = 'method' in message && message.method === 'notifications/cancelled';
    if (kind === 'modern' || (cancels && this.modern)) await this.deliverModern(message);
    // The SDK registers a request at once, but acts on a cancellation a moment later. Without this pause, it would
    // abort the next request in place of the last one, for a client that reuses ids.
    if (cancels) await setImmediate();
  }

  private inTurn(step: () => Promise<void>): void {
    this.lastTurn = this.lastTurn.then(step);
  }

  private async deliverModern(message: JSONRPCMessage): Promise<void> {
    const offer = this.modernOffer;
    if (!offer) return;
    this.modern ??= import('./modern-stdio.js').then(({ serveModern }) =>
      serveModern(offer, (reply) => this.send(reply)),
    );
    (await this.modern)(message);
  }
}
