// The HTTP+SSE transport of 2024: messages are posted, and replies come on a stream that the client holds open.
import { randomUUID } from 'node:crypto';
import { finished } from 'node:stream/promises';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import { refuse } from '../../core/os/http/guards.js';
import { sortMessage } from '../messages.js';
import type { Offer } from '../offer.js';
import { createServer } from '../server.js';
import type { McpEnv } from './endpoint.js';

export const MAX_STREAMS_PER_CLIENT = 16;

/** Proxies cut a stream that stays silent. */
const KEEP_ALIVE_MS = 25_000;

export class EventStreams {
  private readonly streams = new Map<string, { offer: Offer; transport: Transport }>();

  open(c: Context<McpEnv>, offer: Offer): Response {
    const own = [...this.streams.values()].filter((stream) => stream.offer.bridge.client === offer.bridge.client);
    if (own.length >= MAX_STREAMS_PER_CLIENT) {
      return refuse(c, 429, 'slow_down', `A client may hold ${MAX_STREAMS_PER_CLIENT} streams. Close one first.`);
    }
    return streamSSE(c, async (stream) => {
      const id = randomUUID();
      // The client may have left already, while its tools were loading.
      const closed = finished(c.env.outgoing).catch(() => {});
      const transport: Transport = {
        start: () => stream.writeSSE({ event: 'endpoint', data: `/messages/?session_id=${id}` }),
        send: (message) => stream.writeSSE({ event: 'message', data: JSON.stringify(message) }),
        close: () => stream.close(),
      };
      const timer = setInterval(() => stream.write(':\n\n'), KEEP_ALIVE_MS);
      this.streams.set(id, { offer, transport });
      await Promise.all([createServer(offer).connect(transport), closed]);
      this.streams.delete(id);
      clearInterval(timer);
      transport.onclose?.();
    });
  }

  async post(c: Context<McpEnv>, { bridge, tools }: Offer): Promise<Response> {
    const stream = this.streams.get(c.req.query('session_id') ?? '');
    if (stream?.offer.bridge.client !== bridge.client || stream.offer.tools !== tools) {
      return refuse(c, 404, 'not_found', 'You have no stream with that id. Open one at /sse.');
    }
    const sorted = sortMessage(await c.req.text(), 'legacy', 'body');
    if (sorted.kind !== 'refused') stream.transport.onmessage?.(sorted.message);
    else if (sorted.reply.id === null || sorted.reply.error.code === ErrorCode.ParseError)
      return c.json(sorted.reply, 400);
    else await stream.transport.send({ ...sorted.reply, id: sorted.reply.id });
    return c.body(null, 202);
  }
}
