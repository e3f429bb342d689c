import { steadyNow } from '../../base/clock.js';

/** Unauthenticated callers can make up keys. To bound memory, the oldest key is dropped past this number. */
const MAX_KEYS = 10_000;

/** Allows each key `limit` events in a window of time that starts at the key's first event. */
export class RateLimit {
  private readonly windows = new Map<string, { ends: number; events: number }>();

  constructor(
    readonly limit: number,
    private readonly windowSeconds: number,
  ) {}

  /** Counts an event. Returns 0 if it is allowed, else the seconds until one will be. */
  take(key: string): number {
    const time = steadyNow();
    let window = this.windows.get(key);
    if (!window || window.ends <= time) {
      window = { ends: time + this.windowSeconds, events: 0 };
      this.windows.delete(key);
      this.windows.set(key, window);
      if (this.windows.size > MAX_KEYS) this.windows.delete(this.windows.keys().next().value ?? key);
    }
    window.events++;
    return window.events > this.limit ? Math.ceil(window.ends - time) : 0;
  }
}
