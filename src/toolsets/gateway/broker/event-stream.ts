import type { Context } from 'hono';
import { type SSEStreamingApi, streamSSE } from 'hono/streaming';
import { steadyMs } from '../../../core/base/clock.js';
import { KEEPALIVE_MS, Refusal } from '../common/contract.js';
import { authenticate } from '../ledger/devices.js';
import { EVENT_BATCH, readEvents } from '../ledger/events.js';
import type { Ledger } from '../ledger/ledger.js';

type Reader = { device: string; token: string };

/** How often a stream polls for changes by the owner's commands, such as revoking its device. */
const LOOK_AGAIN_MS = 1000;

/** The most that the ledger's integer column holds. */
const MAX_CURSOR = 2 ** 31 - 1;

/** A bad cursor gets an HTTP error. Once the stream is open, a refusal ends it with an `error` event instead. */
export async function streamEvents(
  c: Context,
  ledger: Ledger,
  reader: Reader,
  onError: (error: unknown) => void,
): Promise<Response> {
  const written = c.req.header('last-event-id') ?? c.req.query('after') ?? '0';
  if (!/^\d+$/.test(written)) throw new Refusal('invalid_request', 'The cursor is not a whole number.');
  const cursor = Math.min(Number(written), MAX_CURSOR);
  await readEvents(ledger, reader.device, cursor);
  // Tells nginx not to hold events back.
  c.header('x-accel-buffering', 'no');
  return streamSSE(c, async (stream) => {
    try {
      await follow(stream, ledger, reader, cursor);
    } catch (error) {
      if (!(error instanceof Refusal)) return onError(error);
      await stream.writeSSE({ event: 'error', data: JSON.stringify({ error: error.fault }) });
    }
  });
}

async function follow(stream: SSEStreamingApi, ledger: Ledger, { device, token }: Reader, from: number): Promise<void> {
  const changes = ledger.changesOf(device);
  let cursor = from;
  for (let keepaliveAt = 0; !stream.aborted; ) {
    if (steadyMs() >= keepaliveAt) {
      keepaliveAt = steadyMs() + KEEPALIVE_MS;
      await stream.write(': keepalive\n\n');
    }
    const seen = changes.count;
    const events = await readEvents(ledger, device, cursor);
    await authenticate(ledger, token);
    for (const { seq, snapshot } of events) {
      await stream.writeSSE({ id: String(seq), event: 'operation', data: JSON.stringify(snapshot) });
      cursor = seq;
    }
    if (events.length < EVENT_BATCH) await changes.after(seen, LOOK_AGAIN_MS);
  }
}
