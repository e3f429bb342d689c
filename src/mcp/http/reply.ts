// The response to a request of legacy MCP: one JSON value, or a stream of events where notifications come first.
import type { Context } from 'hono';
import type { Notify } from '../offer.js';

const EVENTS = { 'content-type': 'text/event-stream' };
/** A proxy that collects a response would hold every event back until the last. */
const UNBUFFERED = { 'cache-control': 'no-cache, no-transform', 'x-accel-buffering': 'no' };

/** `answer` gets no `notify` if the client takes no stream. The response is a stream only once that has been called. */
export function respond(c: Context, answer: (notify?: Notify) => Promise<object>): Promise<Response> {
  const accept = c.req.header('accept') ?? '';
  const takesEvents = accept.includes('text/event-stream');
  const takesJson = !takesEvents || /application\/json|\*\/\*/.test(accept);
  return new Promise((resolve, reject) => {
    let stream: WritableStreamDefaultWriter<Uint8Array> | undefined;
    const send = (message: object): Promise<void> => {
      if (!stream) {
        const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
        stream = writable.getWriter();
        resolve(c.body(readable, 200, { ...EVENTS, ...UNBUFFERED }));
      }
      return stream.write(Buffer.from(formatEvent(message)));
    };
    const finish = async (reply: object): Promise<void> => {
      if (stream) await Promise.all([send(reply), stream.close()]);
      else if (takesJson) resolve(c.body(JSON.stringify(reply), 200, { 'content-type': 'application/json' }));
      else resolve(c.body(formatEvent(reply), 200, EVENTS));
    };
    // Once the stream has begun, all that can fail is a write to a client that has hung up, and `reject` does nothing.
    answer(takesEvents ? (notification) => send({ jsonrpc: '2.0', ...notification }) : undefined)
      .then(finish)
      .catch(reject);
  });
}

function formatEvent(message: object): string {
  return `event: message\ndata: ${JSON.stringify(message)}\n\n`;
}
