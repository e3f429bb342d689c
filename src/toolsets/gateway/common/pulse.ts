/** Wakes waiters in this process. To miss no change, read `count` before checking the state, and pass it to `after`. */
export class Pulse {
  count = 0;
  private readonly waiting = new Set<() => void>();

  readonly fire = (): void => {
    this.count++;
    for (const wake of this.waiting) wake();
  };

  /** Returns once the pulse has fired since `count` was `seen`, or after `ms`, or on `signal`. */
  async after(seen: number, ms: number | undefined, signal?: AbortSignal): Promise<void> {
    if (this.count !== seen || signal?.aborted) return;
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.waiting.delete(wake);
        signal?.removeEventListener('abort', wake);
        resolve();
      };
      const timer = ms === undefined ? undefined : setTimeout(wake, ms);
      this.waiting.add(wake);
      signal?.addEventListener('abort', wake);
    });
  }
}
