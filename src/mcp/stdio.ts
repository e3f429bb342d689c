import type { Readable, Writable } from 'node:stream';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ErrorCode, type JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { MIB } from '../core/files/sizes.js';
import { LineSplitter } from './lines.js';
import { refusal, sortMessage } from './messages.js';
import type { Offer } from './offer.js';

const MAX_LINE_BYTES = 4 * MIB;

/** MCP over lines of JSON. Unlike the SDK's transport, it answers a broken or oversized line and goes on. */
export class StdioTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  private modern?: Promise<(message: object) => void>;

  /** With a `modernOffer`, messages of MCP 2026-07-28 go to a server of their own, loaded when the first arrives. */
  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    private readonly modernOffer?: Offer,
  ) {}

  /** The end of input closes nothing: calls in flight are answered, and then the process has no reason to stay. */
  async start(): Promise<void> {
    const splitter = new LineSplitter(MAX_LINE_BYTES, {
      line: (bytes) => this.receive(new TextDecoder().decode(bytes)),
      oversized: () =>
        this.send(refusal(null, ErrorCode.InvalidRequest, `A message may have at most ${MAX_LINE_BYTES} bytes.`)),
    });
    this.input.on('data', (chunk: Buffer) => splitter.push(chunk)).on('end', () => splitter.end());
    this.output.on('error', () => this.close());
  }

  async send(message: object): Promise<void> {
    this.output.write(`${JSON.stringify(message)}\n`);
  }

  async close(): Promise<void> {
    this.input.destroy();
  }

  private receive(line: string): void {
    if (line.trim() === '') return;
    const sorted = sortMessage(line, this.modernOffer ? 'auto' : 'legacy', 'line');
    if (sorted.kind === 'refused') {
      void this.send(sorted.reply);
      return;
    }
    const { kind, message } = sorted;
    if (kind === 'legacy') this.onmessage?.(message);
    // A cancellation need not state a version, so either server may have the call that it means.
    const cancels = 'method' in message && message.method === 'notifications/cancelled';
    if (kind === 'modern' || (cancels && this.modern)) void this.deliverModern(message);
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
