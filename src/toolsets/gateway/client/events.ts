// Bringing the inbox up to date with the broker.
import { createParser } from 'eventsource-parser';
import { BridgeError } from '../../../core/base/errors.js';
import { digNumber } from '../../../core/base/text/json.js';
import { isRefusal, type Snapshot, snapshotSchema } from '../common/contract.js';
import type { Entry } from './entry.js';
import type { Inbox } from './inbox.js';
import { type Link, MAX_REPLY_BYTES, parseReply, toRefusal } from './link.js';

/** Follows the events from the stored cursor until the link breaks. Calls `onOpen` when the broker has answered. */
export async function followEvents(link: Link, inbox: Inbox, onOpen: () => void): Promise<never> {
  for (;;) {
    try {
      const stream = await link.events(inbox.cursor);
      onOpen();
      await store(stream, inbox);
      throw new BridgeError('unavailable', 'The broker closed the event stream.', 'The link reconnects by itself.');
    } catch (error) {
      if (!isRefusal(error, 'retention_gap', 'invalid_cursor')) throw error;
      // Some events were missed, so fetch each unfinished operation's state before moving the cursor past them.
      const resumeAfter = digNumber(error.details, 'resume_after') ?? 0;
      if (resumeAfter === inbox.cursor) throw error;
      await refresh(link, inbox, inbox.awaited());
      inbox.apply([], resumeAfter);
    }
  }
}

export async function refresh(link: Link, inbox: Inbox, entries: Entry[]): Promise<void> {
  for (const { id } of entries) {
    try {
      inbox.apply([await link.get(`/v1/operations/${id}`, snapshotSchema)]);
    } catch (error) {
      if (!isRefusal(error, 'not_found')) throw error;
      inbox.markLost(id);
    }
  }
}

async function store(stream: AsyncIterable<string>, inbox: Inbox): Promise<void> {
  const snapshots: Snapshot[] = [];
  let cursor = 0;
  const parser = createParser({
    maxBufferSize: MAX_REPLY_BYTES,
    onEvent({ event, id, data }) {
      if (event === 'error') throw toRefusal(data, 'an error');
      if (event !== 'operation') return;
      snapshots.push(parseReply(snapshotSchema, data));
      cursor = Number(id);
    },
  });
  for await (const text of stream) {
    parser.feed(text);
    if (snapshots.length > 0) inbox.apply(snapshots.splice(0), cursor);
  }
}
