// Which command a run is waiting on, and whether an answer is sure to reach that command and no other.
import { dig, digNumber, digString, type JsonObject } from '../../base/text/json.js';

export type Ask = {
  /** The same for as long as it is the same request. */
  key: string;
  command: string | null;
  description: string;
  asked: number;
  /** Why it may only be denied. */
  blocker: string | null;
  /** What ties an answer to this request, on versions that match answers to requests. */
  binding: JsonObject | null;
};

const STREAM_LOST = "Hermes's event stream is lost, so the command that it is waiting on cannot be seen.";
const AMBIGUOUS = 'More than one command may be waiting, and this Hermes would apply an approval to the oldest.';

/** From 0.21 the status names the request. `seen` stands in where it does not say when the request was made. */
export function namedAsk(status: JsonObject, seen: number): Ask | undefined {
  const controls: unknown[] = Array.isArray(status.pending_controls) ? status.pending_controls : [];
  const control = controls.find((entry) => (dig(entry, 'kind') ?? 'approval') === 'approval');
  const request = control ?? (status.status === 'waiting_for_approval' ? status.approval : undefined);
  const id = digString(request, 'request_id') ?? digString(request, 'prompt_id');
  if (!id) return undefined;
  // 0.23 refuses a body with any key too many or too few.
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

/** The status word alone stays after a request has expired. */
export function isFreshlyAsking(status: JsonObject): boolean {
  return status.status === 'waiting_for_approval' && status.last_event === 'approval.request';
}

/** Follows 0.19's event stream. That version answers its oldest request, and lets one expire without a word. */
export class StreamedAsks {
  private waiting: Ask[] = [];
  private openTools = 0;
  private count = 0;

  /** A request has surely timed out once it is older than `lifeSeconds`. */
  constructor(private readonly lifeSeconds: number) {}

  observe(event: JsonObject, seen: number): void {
    // By the event's own time: one that is read late may have answered a request that has run out since.
    this.waiting = this.aliveAt(digNumber(event, 'timestamp') ?? seen);
    switch (event.event) {
      case 'tool.started':
        this.openTools++;
        break;
      case 'tool.completed':
        // A request holds its tool open. With none open, nothing can be waiting.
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
