// Hermes pauses a run to ask whether a command may run. This file finds out which command that is, and whether an
// answer is sure to reach that command and no other.
import { dig, digNumber, digString, type JsonObject } from '../../base/text/json.js';

export type Ask = {
  /** Identifies the request, and stays the same each time it is seen. */
  key: string;
  command: string | null;
  description: string;
  asked: number;
  /** Set if the owner may deny the command but not approve it, and says why. */
  blocker: string | null;
  /** The fields that name this request in an answer. Null for a version whose answers name no request. */
  binding: JsonObject | null;
};

const STREAM_LOST = "Hermes's event stream is lost, so the command that it is waiting on cannot be seen.";
const AMBIGUOUS = 'More than one command may be waiting, and this Hermes would apply an approval to the oldest.';

/** From 0.21 the status names the request. If it gives no time for the request, `seen` is used. */
export function namedAsk(status: JsonObject, seen: number): Ask | undefined {
  const controls: unknown[] = Array.isArray(status.pending_controls) ? status.pending_controls : [];
  const control = controls.find((entry) => (dig(entry, 'kind') ?? 'approval') === 'approval');
  const request = control ?? (status.status === 'waiting_for_approval' ? status.approval : undefined);
  const id = digString(request, 'request_id') ?? digString(request, 'prompt_id');
  if (!id) return undefined;
  // 0.23 refuses an answer with an extra or a missing field.
  const generation = dig(control, 'execution_generation') ?? status.execution_generation;
  const binding = control
    ? { request_id: id, execution_generation: generation }
    : { request_id: id, resolve_all: false };
  const ask = toAsk(id, request, seen);
  return {
    ...ask,
    binding,
    blocker: ask.command === null ? 'Hermes does not say which command it is waiting on.' : null,
  };
}

/** Without the stream, 0.19 shows only that something was asked, and when. */
export function blindAsk(status: JsonObject): Ask | undefined {
  const asked = digNumber(status, 'updated_at');
  if (!isFreshlyAsking(status) || asked === undefined) return undefined;
  return { ...toAsk(`unseen-${asked}`, {}, asked), blocker: STREAM_LOST };
}

/** The status stays `waiting_for_approval` after a request has expired, so the last event must be checked too. */
export function isFreshlyAsking(status: JsonObject): boolean {
  return status.status === 'waiting_for_approval' && status.last_event === 'approval.request';
}

/** Follows 0.19's event stream. That version applies an answer to its oldest request, and reports no expiry. */
export class StreamedAsks {
  private waiting: Ask[] = [];
  private openTools = 0;
  private count = 0;

  /** A request has surely timed out once it is older than `lifeSeconds`. */
  constructor(private readonly lifeSeconds: number) {}

  observe(event: JsonObject, seen: number): void {
    // Use the event's time, not the present: an event that is read late may answer a request that has since expired.
    this.waiting = this.aliveAt(digNumber(event, 'timestamp') ?? seen);
    switch (event.event) {
      case 'tool.started':
        this.openTools++;
        break;
      case 'tool.completed':
        // A tool does not complete while its request waits. So once all tools have completed, no request is waiting.
        this.openTools = Math.max(0, this.openTools - 1);
        if (this.openTools === 0) this.waiting = [];
        break;
      case 'approval.request':
        this.waiting.push(toAsk(`streamed-${++this.count}`, event, seen));
        break;
      case 'approval.responded':
        this.waiting.splice(0, digNumber(event, 'resolved') ?? 1);
        break;
    }
  }

  current(time: number): Ask | undefined {
    const alive = this.aliveAt(time);
    const newest = alive.at(-1);
    if (!newest || alive.length === 1) return newest;
    return { ...newest, key: `${newest.key}-of-${alive.length}`, blocker: AMBIGUOUS };
  }

  private aliveAt(time: number): Ask[] {
    return this.waiting.filter(({ asked }) => time - asked <= this.lifeSeconds);
  }
}

function toAsk(key: string, request: unknown, seen: number): Ask {
  return {
    key,
    command: digString(request, 'command') ?? null,
    description: digString(request, 'description') ?? '',
    asked: digNumber(request, 'timestamp') ?? seen,
    blocker: null,
    binding: null,
  };
}
